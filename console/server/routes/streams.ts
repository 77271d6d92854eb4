import * as z from "zod";
import type { RuleChanges } from "../../../shared/api.js";
import {
  type Condition,
  call,
  callQuery,
  changedRule,
  changedSource,
  collectAddress,
  type Filter,
  newSource,
  type RuleSettings,
  removal,
  removed,
  rule,
  rulePreview,
  ruleSettings,
  source,
  sourceWithKey,
} from "../../contract/streams.js";
import { ifNoBucket } from "../refusal.js";
import type { Router } from "../router.js";

const HIDDEN = "[hidden]";

/** A form gives the whole rule, so what it leaves out goes back to its default. */
function asChanges(settings: RuleSettings): RuleChanges {
  const { id: _, ...shape } = ruleSettings.shape;
  return Object.fromEntries(
    Object.keys(shape).map((key) => [key, settings[key as keyof RuleSettings] ?? null]),
  );
}

/** A filter may name people, such as those whose calls are left out. */
function masked(filter: Filter | undefined): Filter | undefined {
  const where = filter?.where?.map((condition): Condition => {
    if (condition.op === "in") return { ...condition, value: [HIDDEN] };
    return condition.op === "eq" || condition.op === "ne" ? { ...condition, value: HIDDEN } : condition;
  });
  return filter && { ...filter, where };
}

function addSourceRoutes(router: Router): void {
  const path = "/replications/{id}/sources";
  router.add(
    "get",
    path,
    { summary: "The event sources, with the ids of their keys", answer: z.array(source) },
    ({ replication }) => replication.mart.sources.list(),
  );
  router.add(
    "post",
    path,
    { summary: "Add a source", body: newSource, answer: sourceWithKey, status: 201 },
    async ({ replication, user, body }) => {
      const added = await replication.mart.sources.add(body);
      await replication.record(user, `Added the source ${added.id}`);
      return added;
    },
  );
  router.add(
    "put",
    `${path}/{source}`,
    { summary: "Replace a source's name, origins and types", body: changedSource, answer: source },
    async ({ replication, user, body, param }) => {
      const { name, allowed_origins = null, allowed_types = null, revision } = body;
      const changes = { name, allowed_origins, allowed_types };
      const changed = await replication.mart.sources.change(param("source"), changes, {
        ifRevision: revision,
      });
      await replication.record(user, `Changed the source ${changed.id}`);
      return changed;
    },
  );
  router.add(
    "delete",
    `${path}/{source}`,
    { summary: "Remove a source. Its events stay.", query: removal, answer: removed },
    async ({ replication, user, param, query }) => {
      const result = await replication.mart.sources.remove(param("source"), { ifRevision: query.revision });
      await replication.record(user, `Removed the source ${result.removed}`);
      return result;
    },
  );
  router.add(
    "post",
    `${path}/{source}/keys`,
    { summary: "Give a source a further key", answer: sourceWithKey, status: 201 },
    async ({ replication, user, param }) => {
      const changed = await replication.mart.sources.rotate(param("source"));
      await replication.record(user, `Added a key to the source ${changed.id}`);
      return changed;
    },
  );
  router.add(
    "delete",
    `${path}/{source}/keys/{key}`,
    { summary: "Revoke a key, by its id", answer: source },
    async ({ replication, user, param }) => {
      const changed = await replication.mart.sources.revoke(param("source"), param("key"));
      // The library takes the key itself too, which must not be recorded.
      const id = changed.keys.find((key) => key.id === param("key"))?.id;
      await replication.record(user, `Revoked ${id ? `the key ${id}` : "a key"} of the source ${changed.id}`);
      return changed;
    },
  );
}

function addRuleRoutes(router: Router): void {
  const path = "/replications/{id}/rules";
  router.add(
    "get",
    path,
    { summary: "The forwarding rules", answer: z.array(rule) },
    async ({ replication, user }) => {
      const rules = await replication.mart.rules.list();
      return user.role === "operator"
        ? rules
        : rules.map((one) => ({ ...one, only: masked(one.only), except: masked(one.except) }));
    },
  );
  router.add(
    "post",
    path,
    { summary: "Create a forwarding rule", body: ruleSettings, answer: rule, status: 201 },
    async ({ replication, user, body }) => {
      const added = await replication.mart.rules.add(body);
      await replication.record(user, `Created the forwarding rule ${added.id}`);
      return added;
    },
  );
  router.add(
    "put",
    `${path}/{rule}`,
    { summary: "Replace a rule's settings", body: changedRule, answer: rule },
    async ({ replication, user, body, param }) => {
      const changed = await replication.mart.rules.change(param("rule"), asChanges(body), {
        ifRevision: body.revision,
      });
      await replication.record(user, `Changed the forwarding rule ${changed.id}`);
      return changed;
    },
  );
  router.add(
    "delete",
    `${path}/{rule}`,
    { summary: "Remove a rule. Its tables stay.", query: removal, answer: removed },
    async ({ replication, user, param, query }) => {
      const result = await replication.mart.rules.remove(param("rule"), { ifRevision: query.revision });
      await replication.record(user, `Removed the forwarding rule ${result.removed}`);
      return result;
    },
  );
  router.add(
    "post",
    "/replications/{id}/rule-previews",
    {
      summary: "The tables that a rule would make. Nothing is changed.",
      body: ruleSettings,
      answer: rulePreview,
    },
    ({ replication, body }) =>
      replication.mart.rules.preview({ ...(asChanges(body) as RuleSettings), id: body.id }),
  );
}

export function addStreamRoutes(router: Router, collectUrl: string): void {
  addSourceRoutes(router);
  addRuleRoutes(router);
  router.add(
    "get",
    "/replications/{id}/calls",
    {
      summary: "The newest calls, where they are, and what each rule makes of them",
      query: callQuery,
      answer: z.array(call),
      personal: true,
    },
    async ({ replication: { mart }, query }) => {
      const calls = await mart.rules.recentCalls(query).catch(ifNoBucket([]));
      const mayAsk = mart.config.warehouse.type === "duckdb" || query.find === "true";
      const tables = mayAsk ? await mart.console.findCalls(calls) : undefined;
      return calls.map((one, index) => ({ ...one, stored_in: tables?.[index] ?? null }));
    },
  );
  router.add(
    "get",
    "/replications/{id}/collect",
    { summary: "Where SDKs send their calls", answer: collectAddress },
    async ({ replication: { mart } }) => {
      if (mart.config.storage.type !== "folder") return { url: collectUrl, listening: null };
      const url = await mart.console.devUrl();
      return { url: url ?? collectUrl, listening: url !== undefined };
    },
  );
}
