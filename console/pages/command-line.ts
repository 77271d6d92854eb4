import type { Replication } from "../contract/replications.js";

function shellWord(text: string): string {
  return /^[\w./:@=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** A command for this replication, to paste into a shell. A configuration may leave its storage to `--dir`. */
export function commandFor({ config_file }: Replication, dir: string | null, command: string): string {
  const flags = Object.entries({ "--dir": dir, "--config": config_file });
  const given = flags.flatMap(([flag, value]) => (value ? [flag, shellWord(value)] : []));
  return ["npx martsync", command, ...given].join(" ");
}
