// Records the lines that each case runs, from V8's counters, and the files that it opens.
"use strict";

const fs = require("node:fs");
const inspector = require("node:inspector");
const { SourceMap, syncBuiltinESMExports } = require("node:module");
const path = require("node:path");
const { performance } = require("node:perf_hooks");
const { fileURLToPath } = require("node:url");
const v8 = require("node:v8");
const vm = require("node:vm");
const { plan, send } = require("./channel.cjs");

/**
 * A word of the code that V8 runs, and the line of the source that it came from.
 * @typedef {{offset: number, file: string, line: number}} Token
 * @typedef {{lines: Map<string, Set<number>>, opened: Set<string>}} Reach
 */

const SOURCE_FILE = /\.([cm]?[jt]sx?|vue|svelte)$/;
const session = new inspector.Session();
/** @type {Map<string, string>} by script id: the same for each load of the same code */
const codeKeys = new Map();
/** @type {Map<string, string>} by code key */
const mapUrls = new Map();
/** @type {Map<string, Token[]>} by code key */
const tokensOfCode = new Map();
/** @type {Set<string>} since the counters were last read */
const opened = new Set();
/** What reading the counters has taken since old ones were dropped, and what dropping took. */
const readings = { quickestMs: Infinity, wastedMs: 0, dropMs: 200 };

/**
 * A session in the same thread answers at once.
 * @param {string} method
 * @param {object} [parameters]
 * @returns {any}
 */
function ask(method, parameters) {
  let answer, failure;
  session.post(method, parameters, (error, result) => ([failure, answer] = [error, result]));
  if (failure) throw failure;
  return answer;
}

/**
 * @param {string} url or an absolute path
 * @returns {string | undefined} its path, if it is a file of the project
 */
function projectFile(url) {
  const file = url.startsWith("file:///") ? fileURLToPath(url) : url.replace(/\?.*/, "");
  const isOwn = file.startsWith(`${plan.top}/`) && !file.startsWith(__dirname);
  return isOwn && !file.includes("/node_modules/", plan.top.length) ? file : undefined;
}

/** @param {unknown} name the first argument of a function of fs */
function noteOpened(name) {
  const text = typeof name === "object" ? String(name) : name;
  if (typeof text !== "string") return;
  const file = projectFile(text.startsWith("file:///") ? text : path.resolve(text));
  if (file) opened.add(file);
}

/** @param {any} owner fs or fs.promises */
function watchReading(owner) {
  for (const base of ["open", "readFile", "copyFile", "createReadStream"]) {
    for (const name of [base, `${base}Sync`].filter((name) => owner[name])) {
      owner[name] = new Proxy(owner[name], {
        apply(original, self, args) {
          if (base !== "open" || !/^[wa]/.test(args[1])) noteOpened(args[0]);
          return Reflect.apply(original, self, args);
        },
      });
    }
  }
}

/**
 * vitest 5 keeps a source map beside the code, where the other runners put it into the code.
 * @param {string} file
 * @returns {string | undefined}
 */
function mapOutsideCode(file) {
  const modules = Reflect.get(globalThis, "__vitest_worker__")?.evaluatedModules;
  return [...(modules?.getModulesByFile(file) ?? [])].find(({ meta }) => meta?.sourceMap)?.meta
    .sourceMap;
}

/** @param {string} scriptId */
function codeKey(scriptId) {
  return codeKeys.get(scriptId) ?? scriptId;
}

/**
 * @param {string} scriptId
 * @param {string} file
 * @returns {(line: number, column: number) => {file?: string, line: number} | undefined}
 */
function originFinder(scriptId, file) {
  const encoded = /^data:.*?;base64,(.*)/.exec(mapUrls.get(codeKey(scriptId)) ?? "")?.[1];
  const text = encoded ? Buffer.from(encoded, "base64").toString() : mapOutsideCode(file);
  if (!text) return (line) => ({ file, line: line + 1 });

  const payload = JSON.parse(text);
  const map = new SourceMap(payload);
  /** @param {string} source */
  const resolve = (source) =>
    path.basename(source) === path.basename(file)
      ? file
      : projectFile(path.resolve(path.dirname(file), payload.sourceRoot ?? "", source));

  return (line, column) => {
    const entry = map.findEntry(line, column);
    if (!("originalSource" in entry) || entry.generatedLine !== line) return undefined;
    return { file: resolve(entry.originalSource || file), line: entry.originalLine + 1 };
  };
}

/**
 * @param {string} scriptId
 * @param {string} file
 * @returns {Token[]} by offset
 */
function findTokens(scriptId, file) {
  /** @type {string} */
  const code = ask("Debugger.getScriptSource", { scriptId }).scriptSource;
  const originOf = originFinder(scriptId, file);
  const tokens = [];
  let lineStart = 0;

  for (const [line, text] of code.split("\n").entries()) {
    for (const { index } of /^\s*(\/\/|\/\*|\* )/.test(text)
      ? []
      : text.matchAll(/[\w$]+|["'`]/g)) {
      const origin = originOf(line, index);
      if (origin?.file)
        tokens.push({ offset: lineStart + index, file: origin.file, line: origin.line });
    }
    lineStart += text.length + 1;
  }
  return tokens;
}

/**
 * @param {Token[]} tokens
 * @param {number} offset
 * @returns {number} how many tokens lie before the offset
 */
function countBefore(tokens, offset) {
  let low = 0;
  for (let high = tokens.length; low < high;) {
    const middle = (low + high) >> 1;
    if (tokens[middle].offset < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @param {inspector.Profiler.ScriptCoverage} script
 * @param {string} file
 * @returns {Token[]}
 */
function tokensRun({ scriptId, functions }, file) {
  const tokens = tokensOfCode.get(codeKey(scriptId)) ?? findTokens(scriptId, file);
  const hasRun = new Uint8Array(tokens.length);

  tokensOfCode.set(codeKey(scriptId), tokens);
  // V8 lists outer ranges first, and an inner range overrules them.
  for (const { startOffset, endOffset, count } of functions.flatMap(({ ranges }) => ranges))
    hasRun.fill(count ? 1 : 0, countBefore(tokens, startOffset), countBefore(tokens, endOffset));
  return tokens.filter((_, index) => hasRun[index]);
}

/** @returns {Reach} */
function emptyReach() {
  return { lines: new Map(), opened: new Set() };
}

/** @returns {inspector.Profiler.ScriptCoverage[]} */
function readCounters() {
  const began = performance.now();
  const { result } = ask("Profiler.takePreciseCoverage");
  const ms = performance.now() - began;

  readings.quickestMs = Math.min(readings.quickestMs, ms);
  readings.wastedMs += ms - readings.quickestMs;
  return result;
}

/** @returns {Reach} all since the last call */
function takeReach() {
  const reach = { ...emptyReach(), opened: new Set(opened) };

  opened.clear();
  for (const script of readCounters()) {
    const file = projectFile(script.url);
    if (!file) continue;
    // vitest turns an imported data file, such as one of JSON, into a script.
    if (!SOURCE_FILE.test(file)) reach.opened.add(file);
    else
      for (const token of tokensRun(script, file))
        reach.lines.set(token.file, (reach.lines.get(token.file) ?? new Set()).add(token.line));
  }
  return reach;
}

/**
 * @param {Reach} sum
 * @param {Reach} part
 */
function addReach(sum, part) {
  for (const [file, lines] of part.lines)
    sum.lines.set(file, new Set([...(sum.lines.get(file) ?? []), ...lines]));
  for (const file of part.opened) sum.opened.add(file);
}

/** @param {Reach} reach */
function plainLines({ lines }) {
  return Object.fromEntries(
    [...lines].map(([file, set]) => [file, [...set].sort((a, b) => a - b)]),
  );
}

/**
 * The record of one test file, begun once that is loaded. Cases that run at once share what runs
 * meanwhile, and the cases of a suite share its beforeAll hooks.
 */
class Recording {
  /** @type {Map<object, Reach>} by case or suite */
  #reaches = new Map();
  /** @type {Set<object>} */
  #runningCases = new Set();
  /** @type {object | undefined} a suite that was entered, and none of whose cases has started */
  #preparedSuite;
  #atImport = takeReach();

  #credit() {
    const reach = takeReach();
    for (const owner of [...this.#runningCases, this.#preparedSuite ?? this]) {
      const sum = this.#reaches.get(owner) ?? emptyReach();
      addReach(sum, reach);
      this.#reaches.set(owner, sum);
    }
  }

  /** @param {object} suite */
  startSuite(suite) {
    if (this.#preparedSuite) this.#credit();
    this.#preparedSuite = suite;
  }

  /** @param {object} test */
  startCase(test) {
    if (this.#preparedSuite) this.#credit();
    this.#preparedSuite = undefined;
    this.#runningCases.add(test);
  }

  /** @param {object} test */
  endCase(test) {
    if (this.#runningCases.has(test)) this.#credit();
    this.#runningCases.delete(test);
  }

  /** @param {{name: string, test: object, suites: object[]}[]} cases */
  send(cases) {
    // Data that is read at import, such as a table of cases, bears on every case of the file.
    // The runner itself reads package.json, to resolve imports.
    const shared = [...this.#atImport.opened].filter(
      (file) => !SOURCE_FILE.test(file) && !file.endsWith("/package.json"),
    );
    const measured = cases
      .filter(({ test }) => this.#reaches.has(test))
      .map(({ name, test, suites }) => {
        const sum = { ...emptyReach(), opened: new Set(shared) };
        for (const owner of [test, ...suites])
          addReach(sum, this.#reaches.get(owner) ?? emptyReach());
        // A module that a case loads is read too, but its lines say more.
        const data = [...sum.opened].filter((file) => !sum.lines.has(file));
        return { name, lines: plainLines(sum), opened: data };
      });

    send({ kind: "measured", atImport: plainLines(this.#atImport), cases: measured });
  }
}

/** V8 counts the blocks only of code that it compiles after this. */
function startCounting() {
  ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
}

/**
 * For a runner that loads the project's modules anew for each file. While V8 counts, it keeps all
 * the earlier copies, and goes through them at each reading. Dropping them takes a while too, so
 * that waits until they have cost about as much.
 */
function dropOldCounters() {
  if (readings.wastedMs < readings.dropMs) return;
  const began = performance.now();

  ask("Profiler.stopPreciseCoverage");
  v8.setFlagsFromString("--expose-gc");
  vm.runInNewContext("gc")();
  if (!globalThis.gc) v8.setFlagsFromString("--no-expose-gc");
  startCounting();
  Object.assign(readings, { quickestMs: Infinity, wastedMs: 0, dropMs: performance.now() - began });
}

session.connect();
session.on("Debugger.scriptParsed", ({ params }) => {
  if (!projectFile(params.url)) return;
  codeKeys.set(params.scriptId, `${params.hash} ${params.url}`);
  if (params.sourceMapURL) mapUrls.set(codeKey(params.scriptId), params.sourceMapURL);
});
ask("Debugger.enable");
ask("Debugger.setSkipAllPauses", { skip: true });
ask("Profiler.enable");
startCounting();
watchReading(fs);
watchReading(fs.promises);
syncBuiltinESMExports();

module.exports = { Recording, dropOldCounters, noteOpened };
