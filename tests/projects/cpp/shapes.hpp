#pragma once
#include <cstdlib>
#include <unistd.h>

inline int area(int side)
{
	return side * side;
}

inline int volume(int side)
{
	return side * side * side;
}

// The tests break a case, without a new build, by making a file where the program runs.
inline bool is_asked(const char *file)
{
	return access(file, F_OK) == 0;
}
