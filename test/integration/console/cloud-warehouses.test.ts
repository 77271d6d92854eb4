// The console's API on a loopback Cloud Storage bucket, with each cloud warehouse's real client and SQL.
import { expect, onTestFinished, test, vi } from "vitest";
import { feed, LOCAL, localConsole } from "../../console/client.js";
import { startGcsServer } from "../../support/gcs-server.js";
import { A, B, T, update } from "../../support/messages.js";
import { bigqueryRuntime } from "../bigquery/runtime.js";
import { translatedRuntime } from "../translation/runtime.js";

const PEOPLE = `${LOCAL}/people`;
const ANN = { kind: "email", value: "ann@example.com" };

test.each(["bigquery", "snowflake", "databricks"] as const)(
  "on %s, a person is found, exported and erased, and a call is looked up",
  async (type) => {
    const settings = {
      replication: { documents: ["UserEmail"] },
      storage: (await startGcsServer()).settings,
    };
    const { config, server } = await (type === "bigquery"
      ? bigqueryRuntime(settings)
      : translatedRuntime(type, settings));
    for (const [name, value] of Object.entries<string>(server.env ?? {})) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { get, post, run, mart } = await localConsole({ ...settings, warehouse: config.warehouse });
    await feed(mart, [
      update("UserEmail", `${A}:hash-a`, T, { email: ANN.value }),
      update("UserEmail", `${B}:hash-b`, T, { email: "bob@example.com" }),
      { type: "page", userId: "carl", messageId: "m1" },
    ]);
    expect(await run(`${LOCAL}/merge`)).toMatchObject({ error: null, outcome: "done" });
    const table = "signalsmith_events.pages";
    expect((await get(LOCAL)).event_tables).toEqual([{ table, rows: 1 }]);
    expect(await get(`${LOCAL}/calls`)).toMatchObject([{ stored_in: null }]);
    expect(await get(`${LOCAL}/calls?find=true`)).toMatchObject([{ stored_in: [table] }]);

    expect((await post(`${PEOPLE}/search`, ANN)).people).toMatchObject([{ survivor: A }]);
    expect((await post(`${PEOPLE}/export`, ANN)).state.user_email).toMatchObject([{ email: ANN.value }]);
    const erased = await run(`${PEOPLE}/erase`, { ...ANN, reference: "DSR-1" });
    expect(erased).toMatchObject({ error: null, outcome: "done", result: { tables: { user_email: 1 } } });
    expect((await get(`${LOCAL}/receipts`)).items).toMatchObject([{ reference: "DSR-1" }]);
    expect((await post(`${PEOPLE}/search`, { kind: "user_point", value: A })).found).toBe(false);
    expect((await post(`${PEOPLE}/search`, { kind: "user_point", value: B })).found).toBe(true);
  },
);
