// Wraps each project's testRunner as jest loads it, in the main process and in every worker.
// Naming another testRunner would be simpler, but the configuration is part of the key of jest's
// cache, so every file would be compiled a second time.
"use strict";

const childProcess = require("node:child_process");
const Module = require("node:module");

const VARIABLE = "SOONER_JEST_RUNNERS";
const OPTION = `--require=${__filename}`;

/** @param {string[]} runners the paths of the modules to wrap */
function wrapOnLoad(runners) {
  /** @type {any} */
  const prototype = Module.prototype;
  const { load } = prototype;

  prototype.load = function (/** @type {string} */ file) {
    /** @type {any} */
    const loaded = this;

    load.call(loaded, file);
    if (runners.includes(file))
      loaded.exports = require("./jest-cases.cjs").observed(
        loaded.exports.default ?? loaded.exports,
      );
  };
}

/** @param {string[]} runners */
function attachEverywhere(runners) {
  wrapOnLoad(runners);
  process.env[VARIABLE] = JSON.stringify(runners);
  // Not through process.execArgv, which the tests that run in this process can see.
  childProcess.fork = new Proxy(childProcess.fork, {
    apply(fork, self, args) {
      const [script, words, options] = args;
      if (!/jest-worker.*processChild/.test(script)) return Reflect.apply(fork, self, args);
      return fork(script, words, { ...options, execArgv: [...options.execArgv, OPTION] });
    },
  });
}

// In a worker. What its tests start is no part of this run.
if (process.env[VARIABLE]) {
  wrapOnLoad(JSON.parse(process.env[VARIABLE]));
  delete process.env[VARIABLE];
  process.execArgv = process.execArgv.filter((option) => option !== OPTION);
}

module.exports = { attachEverywhere };
