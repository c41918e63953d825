module example.org/shapes/v2

go 1.19
