int area(int side);
int volume(int side);
