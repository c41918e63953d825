// Orders jest's files, after the project's own sequencer has had its say.
"use strict";

const { arrange } = require("./files.cjs");
const { OwnSequencer } = require("./jest-main.cjs");

module.exports = class extends OwnSequencer {
  /** @param {{path: string}[]} tests */
  async sort(tests) {
    return arrange(await super.sort(tests), (/** @type {{path: string}} */ test) => test.path);
  }

  /** @param {unknown[]} args jest learns from these timings whether workers are worth starting */
  cacheResults(...args) {
    return require("./channel.cjs").plan.onlyLists ? undefined : super.cacheResults(...args);
  }
};
