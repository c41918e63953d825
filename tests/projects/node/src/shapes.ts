export interface Square {
  side: number;
}

export const CORNERS: number = 4;

export function area({ side }: Square): number {
  if (side < 0) {
    throw new RangeError("negative side");
  }
  return side * side;
}

export function volume({ side }: Square): number {
  return side * side * side;
}
