project('shapes', 'c')
check = executable('check', 'check.c', 'shapes.c')
test('area', check, args: 'area')
test('volume', check, args: 'volume')
