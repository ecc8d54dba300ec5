// The commands that put the page's question to the study itself, quoted for a POSIX shell.

const quoted = (word) => (/^[\w.,:/+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
const isDashed = (word) => word.startsWith("-");

function command(name, positionals, flags) {
  const [words, options] = [positionals.map(quoted), flags.map(([flag, value]) => `--${flag}${isDashed(value) ? "=" : " "}${quoted(value)}`)];
  return ["lonscope", name, ...(positionals.some(isDashed) ? [...options, "--", ...words] : [...words, ...options])].join(" ");
}

export function bestCommand(study, features, { include, exclude, maxFeatures, maxCost }) {
  const named = (flag, columns) => columns.map((column) => [flag, features[column]]);
  const limits = Object.entries({ "max-features": maxFeatures, "max-cost": maxCost }).filter(([, limit]) => limit < Infinity);
  return command("best", [study], [...named("include", include), ...named("exclude", exclude), ...limits.map(([flag, limit]) => [flag, String(limit)])]);
}

export const assessCommand = (study, names) => command("assess", [study, ...names], []);
