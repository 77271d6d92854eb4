import type { Command } from "commander";

const WAYS = {
  userPoint: ["--user-point <id>", "a user point's UUID; each of these may be repeated"],
  email: ["--email <address>", "an e-mail address, or one whose SHA-256, SHA-1 or MD5 is held"],
  emailHash: ["--email-hash <hash>", "the hash of an e-mail address"],
  account: ["--account <compartment:id>", "a user account, such as 1234:customer-38"],
  device: ["--device <id>", "a technical id, user agent or device point, such as mum:7 or udp:-12"],
  userId: ["--user-id <id>", "a user id of tracking events"],
  anonymousId: ["--anonymous-id <id>", "an anonymous id of tracking events"],
  file: ["--file <file>", "a CSV with a header; or one a line: a UUID, email:ADDRESS, user-id:ID and so on"],
} as const;

export const PERSON_OPTIONS = Object.keys(WAYS);

/** Adds the ways of naming people. */
export function namingPeople(command: Command): Command {
  for (const [flags, description] of Object.values(WAYS))
    command.option(flags, description, (value: string, earlier: string[] = []) => [...earlier, value]);
  return command;
}
