import { readFileSync } from "node:fs";
import { area } from "../src/shapes";
import sides from "./sides.json";

describe("area", () => {
  test.each(sides)("of %i", (side) => expect(area({ side })).toBe(side ** 2));
  test("refuses", () => expect(() => area({ side: -1 })).toThrow());
});

test("reads a file", () => expect(readFileSync("test/unit.txt", "utf8")).toBe("cm\n"));
test("is set up", () => expect(globalThis.isSetUp).toBe(true));
