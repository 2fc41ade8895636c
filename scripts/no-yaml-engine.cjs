exports.safeLoad = exports.safeDump = () => {
  throw new Error("gray-matter's own YAML engine is not bundled.");
};
