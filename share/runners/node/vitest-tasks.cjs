// vitest's tree of tasks, which its main process and its workers must name alike.
"use strict";

const { caseNamer } = require("./channel.cjs");

/**
 * @param {any[]} suites a task and those around it, the file first
 * @returns {any[][]} the same for each task in it
 */
function pathsBelow(suites) {
  return [
    suites,
    ...(suites.at(-1).tasks ?? []).flatMap((/** @type {any} */ task) =>
      pathsBelow([...suites, task]),
    ),
  ];
}

/**
 * @param {any} file
 * @returns {{name: string, titles: string[], test: any, suites: any[]}[]}
 */
function casesOf(file) {
  const nameOf = caseNamer(file.filepath);

  return pathsBelow([file])
    .filter((tasks) => tasks.at(-1).type === "test")
    .map((tasks) => {
      const titles = tasks.slice(1).map(({ name }) => name);

      return { name: nameOf(titles), titles, test: tasks.at(-1), suites: tasks.slice(0, -1) };
    });
}

/**
 * @param {any} file
 * @returns {any[]} its suites, and itself
 */
function suitesOf(file) {
  return pathsBelow([file])
    .map((tasks) => tasks.at(-1))
    .filter(({ type }) => type === "suite");
}

module.exports = { casesOf, suitesOf };
