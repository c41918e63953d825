"use strict";

const { recommended } = require("@eslint/js").configs;
const { node, jest } = require("globals");

module.exports = [
  recommended,
  { languageOptions: { globals: node } },
  { files: ["tests/**"], languageOptions: { globals: jest } },
];
