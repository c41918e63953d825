import { volume } from "../src/shapes";

test("volume", () => expect(volume({ side: 2 })).toBe(8));
