// Node loads this into every process of the test command, so that it passes through npm and the
// like. It acts only in the process that is jest or vitest, and in its threads.
"use strict";

const fs = require("node:fs");
const { isMainThread } = require("node:worker_threads");

/** @returns {string} the real path of the script that Node is starting, or "" */
function mainScript() {
  try {
    return fs.realpathSync(process.argv[1]);
  } catch {
    return "";
  }
}

const script = mainScript();
const isJest = /\/jest(-cli)?\/bin\/jest\.js$/.test(script);

// A thread gets the options that its process started with, and not those added later.
if (!isMainThread) {
  require("./jest-hook.cjs");
} else if (isJest || script.endsWith("/vitest/vitest.mjs")) {
  // A test may start a runner of its own, which is no part of this run.
  const option = `--require ${JSON.stringify(__filename)}`;
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? "").replaceAll(option, "").trim();
  if (!process.env.NODE_OPTIONS) delete process.env.NODE_OPTIONS;
  require(isJest ? "./jest-main.cjs" : "./vitest-main.cjs").attach(script);
}
