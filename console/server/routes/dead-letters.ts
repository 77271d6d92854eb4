import { type DeadLetter, type Mart, NotFound } from "../../../shared/api.js";
import { counted, number } from "../../../shared/base/numbers.js";
import { outcomeOf } from "../../../shared/base/outcome.js";
import {
  type DeadLetterCodes,
  deadLetterCodes,
  deadLetterPage,
  deadLetterQuery,
  discard,
  replay,
} from "../../contract/dead-letters.js";
import { job } from "../../contract/jobs.js";
import { readable } from "../payload.js";
import type { Router } from "../router.js";

// A feed without its schema is all dead letters, and the page must open then too.
const COUNTED_AT_MOST = 100_000;
// An hour's folder, and a letter that waited for the next.
const OUT_OF_ORDER_MS = 2 * 3_600_000;

async function* lettersOf(mart: Mart, code?: string): AsyncGenerator<DeadLetter> {
  try {
    yield* mart.deadLetters.list({ codes: code === undefined ? undefined : [code] });
  } catch (error) {
    // A replication that has had no message has no bucket yet.
    if (!(error instanceof NotFound)) throw error;
  }
}

async function countByCode(mart: Mart): Promise<DeadLetterCodes> {
  const groups = new Map<string, DeadLetterCodes["codes"][number]>();
  let seen = 0;
  for await (const { code, at } of lettersOf(mart)) {
    if (++seen > COUNTED_AT_MOST) break;
    const { count = 0, newest = at } = groups.get(code) ?? {};
    groups.set(code, { code, count: count + 1, newest: Date.parse(at) > Date.parse(newest) ? at : newest });
  }
  return { codes: [...groups.values()].sort((a, b) => b.count - a.count), more: seen > COUNTED_AT_MOST };
}

/** The bucket lists letters by the hour in which their file was written, and within it by their writer. */
async function oldestLetters(mart: Mart, code: string | undefined, count: number): Promise<DeadLetter[]> {
  const oldest: DeadLetter[] = [];
  let seen = 0;
  for await (const letter of lettersOf(mart, code)) {
    const last = oldest[count - 1];
    const isPast = last && Date.parse(letter.at) - Date.parse(last.at) > OUT_OF_ORDER_MS;
    if (isPast || ++seen > count + COUNTED_AT_MOST) break;
    oldest.splice(oldest.findLastIndex(({ at }) => at <= letter.at) + 1, 0, letter);
    oldest.length = Math.min(oldest.length, count);
  }
  return oldest;
}

function which(codes: readonly string[] | undefined): string {
  return codes ? `the dead letters with the code ${codes.join(" or ")}` : "all dead letters";
}

export function addDeadLetterRoutes(router: Router): void {
  const path = "/replications/{id}/dead-letters";
  router.add(
    "get",
    `${path}/codes`,
    { summary: "How many dead letters each code has", answer: deadLetterCodes },
    ({ replication }) => countByCode(replication.mart),
  );
  router.add(
    "get",
    path,
    {
      summary: "Dead letters with their payloads, oldest first",
      query: deadLetterQuery,
      answer: deadLetterPage,
      personal: true,
    },
    async ({ replication, query: { code, offset, limit } }) => {
      const letters = await oldestLetters(replication.mart, code, offset + limit + 1);
      const items = letters.slice(offset, offset + limit).map(readable);
      return { items, more: letters.length > offset + limit };
    },
  );
  router.add(
    "post",
    `${path}/replay`,
    {
      summary: "Start sending dead letters through today's configuration",
      body: replay,
      answer: job,
      status: 202,
    },
    ({ replication, user, body: { codes } }) =>
      replication.startJob(user, "replay", `Started replaying ${which(codes)}`, async (options) => {
        const result = await replication.mart.deadLetters.replay({ ...options, codes });
        const { received, written, filtered, dead_letters: kept } = result;
        const summary = `${counted(received, "dead letter")}: ${number(written)} written, ${number(filtered)} filtered, ${number(kept)} still refused.`;
        return { result, summary };
      }),
  );
  router.add(
    "post",
    `${path}/discard`,
    { summary: "Start removing dead letters for good", body: discard, answer: job, status: 202 },
    ({ replication, user, body: { codes, at_most } }) =>
      replication.startJob(user, "discard", `Started discarding ${which(codes)}`, async (options) => {
        const result = await replication.mart.deadLetters.discard({
          ...options,
          codes,
          approve({ dead_letters }) {
            if (dead_letters > at_most)
              throw new Error(
                `there are ${number(dead_letters)} now, more than the ${number(at_most)} agreed to, so none was discarded`,
              );
          },
        });
        return {
          result: { ...result, ...outcomeOf({ didSomething: result.discarded > 0 }) },
          summary: `${counted(result.discarded, "dead letter")} discarded.`,
        };
      }),
  );
}
