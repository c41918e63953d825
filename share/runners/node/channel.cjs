// What sooner asks of this start of the runner, and the way back to it. src/runner/node.c has the
// other end.
"use strict";

// Taken now, since tests replace the functions of fs.
const { openSync, readFileSync, writeFileSync, writeSync } = require("node:fs");
const path = require("node:path");
const { threadId } = require("node:worker_threads");

/**
 * Files are named from the top of the repository.
 * @typedef {object} Plan
 * @property {string} top
 * @property {boolean} onlyLists every case is skipped
 * @property {boolean} measures
 * @property {number} mostWorkers 0 for no limit
 * @property {string[]} orderedFiles in order, after the files that are named nowhere
 * @property {string[]} omittedFiles
 * @property {string[]} omittedCases
 */

const planPath = process.env.SOONER_PLAN ?? "";
/** @type {Plan} */
const plan = JSON.parse(readFileSync(planPath, "utf8"));
const omittedCases = new Set(plan.omittedCases);
const pipe = openSync(process.env.SOONER_EVENTS ?? "", "r+");
let sentCount = 0;

/**
 * Workers share the pipe, where only short writes stay whole. So it carries the paths of events.
 * @param {{kind: string} & Record<string, unknown>} event
 */
function send(event) {
  const name = `${planPath}-${process.pid}-${threadId}-${sentCount++}`;
  writeFileSync(
    name,
    JSON.stringify(event, (_, v) => (typeof v === "string" ? validText(v) : v)),
  );
  writeSync(pipe, `${name}\n`);
}

/** Says that a case starts. That restarts its time limit, and shows what loading its file took. */
function sendHeartbeat() {
  writeSync(pipe, "\n");
}

/** @param {string} text without NULs and lone surrogates afterwards, which C cannot take */
function validText(text) {
  return Buffer.from(text).toString().replaceAll("\0", "\ufffd");
}

/** @param {string} file an absolute path */
function fromTop(file) {
  return path.relative(plan.top, file);
}

/**
 * Names the cases of a file, which must be asked for in the order of the source. A title that
 * repeats becomes "title (2)".
 * @param {string} file an absolute path
 * @returns {(titles: string[]) => string}
 */
function caseNamer(file) {
  /** @type {Map<string, number>} */
  const uses = new Map();
  const prefix = `${fromTop(file)}#`;

  return (titles) => {
    const plain = prefix + validText(titles.join(" > ")).replace(/[\t-\r]/g, " ");
    let name = plain;
    while (uses.has(name)) {
      uses.set(plain, (uses.get(plain) ?? 1) + 1);
      name = `${plain} (${uses.get(plain)})`;
    }
    uses.set(name, 1);
    return name;
  };
}

/**
 * Snapshots are numbered through the cases that share a title, so a case needs its earlier namesakes.
 * @template {{name: string, titles: string[]}} Case
 * @param {Case[]} cases those of a file, in the order of the source
 * @returns {Set<Case>} those to skip
 */
function omittedAmong(cases) {
  const keptTitles = new Set();
  const omitted = new Set();

  for (const found of [...cases].reverse()) {
    const title = found.titles.join(" ");

    if (!plan.onlyLists && !omittedCases.has(found.name)) keptTitles.add(title);
    else if (!keptTitles.has(title)) omitted.add(found);
  }
  return omitted;
}

module.exports = { plan, send, sendHeartbeat, fromTop, caseNamer, omittedAmong };
