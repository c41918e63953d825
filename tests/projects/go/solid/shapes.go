package solid

func Volume(side int) int {
	return side * side * side
}
