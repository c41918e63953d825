#include "shapes.h"

int area(int side)
{
	return side * side;
}

int volume(int side)
{
	return side * side * side;
}
