// In the runner's main process: puts the test files in order, and reports each as it ends.
"use strict";

const { stripVTControlCharacters } = require("node:util");
const { plan, send, fromTop } = require("./channel.cjs");

/**
 * @typedef {object} CaseResult
 * @property {string} name
 * @property {"skip" | "pass" | "flaky" | "fail"} verdict
 * @property {number} seconds
 * @property {string} output
 */

const SEVERITY = ["skip", "pass", "flaky", "fail"];

/**
 * Several projects of one configuration may run the same file. Each case then has its worst verdict.
 * @type {Map<string, {runsLeft: number, cases: Map<string, CaseResult>, error: string}>}
 */
const pending = new Map();

/**
 * @template T
 * @param {T[]} runs all that the runner would run
 * @param {(run: T) => string} pathOf
 * @returns {T[]} those to run, in order
 */
function arrange(runs, pathOf) {
  const places = new Map(plan.orderedFiles.map((file, place) => [file, place]));
  const omitted = new Set(plan.omittedFiles);
  const named = runs.map((run) => ({ run, file: fromTop(pathOf(run)) }));
  const kept = named.filter(({ file }) => !omitted.has(file));

  send({ kind: "matched", files: named.map(({ file }) => file) });
  for (const { file } of kept) {
    const entry = pending.get(file) ?? { runsLeft: 0, cases: new Map(), error: "" };
    entry.runsLeft++;
    pending.set(file, entry);
  }
  // A file that the plan does not name is new, and new tests come first.
  kept.sort((a, b) => (places.get(a.file) ?? -1) - (places.get(b.file) ?? -1));
  return kept.map(({ run }) => run);
}

/** @param {string} path */
function reportStart(path) {
  send({ kind: "started", file: fromTop(path) });
}

/**
 * @param {string} path
 * @param {CaseResult[]} cases
 * @param {string} error why the file failed apart from its cases, or ""
 */
function reportEnd(path, cases, error) {
  const file = fromTop(path);
  const entry = pending.get(file) ?? { runsLeft: 1, cases: new Map(), error: "" };

  for (const result of cases) {
    const other = entry.cases.get(result.name) ?? { ...result, seconds: 0 };
    const worse =
      SEVERITY.indexOf(other.verdict) > SEVERITY.indexOf(result.verdict) ? other : result;
    entry.cases.set(result.name, {
      ...worse,
      seconds: other.seconds + result.seconds,
      output: stripVTControlCharacters(worse.output),
    });
  }
  entry.error += stripVTControlCharacters(error);
  if (--entry.runsLeft > 0) return;
  pending.delete(file);
  send({ kind: "finished", file, cases: [...entry.cases.values()], error: entry.error });
}

/** @param {boolean} hasBailed the runner stopped early, as its option bail asks */
function reportRunEnd(hasBailed) {
  send({ kind: "ended", hasBailed });
}

/**
 * @param {string} why
 * @returns {never}
 */
function refuse(why) {
  send({ kind: "refused", why });
  process.exit(1);
}

module.exports = { arrange, reportStart, reportEnd, reportRunEnd, refuse };
