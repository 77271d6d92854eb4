// Snowflake's SQL API, as its reference describes it.
import { generateKeyPairSync, hash, randomUUID, verify } from "node:crypto";
import { gzipSync } from "node:zlib";
import { snowflakeSettings } from "../../../../shared/connectors/warehouse/snowflake/settings.js";
import {
  type Answer,
  type Engine,
  holding,
  outcomeOf,
  type Request,
  type Response,
  SqlError,
  startLoopback,
  untagged,
} from "../remote/loopback.js";

const KEYS = generateKeyPairSync("rsa", { modulusLength: 2048 });
const FINGERPRINT = hash("sha256", KEYS.publicKey.export({ type: "spki", format: "der" }), "base64");
const SUBJECT = "MYORG-MAIN.MARTSYNC";

interface Query {
  readonly outcome: Promise<Answer | SqlError>;
  readonly text: string;
  readonly tag: string;
  pollsLeft: number;
  timedOut?: boolean;
  cancelled?: boolean;
}

function isAuthorized({ headers }: Request, now: number) {
  const [head = "", claims = "", signature = ""] = String(headers.authorization)
    .replace("Bearer ", "")
    .split(".");
  if (
    !verify("sha256", Buffer.from(`${head}.${claims}`), KEYS.publicKey, Buffer.from(signature, "base64url"))
  )
    return false;
  const [{ alg }, { iss, sub, iat, exp }] = [head, claims].map((part) =>
    JSON.parse(Buffer.from(part, "base64url").toString()),
  );
  const inTime = exp * 1000 > now && exp - iat <= 3600;
  return alg === "RS256" && sub === SUBJECT && iss === `${SUBJECT}.SHA256:${FINGERPRINT}` && inTime;
}

export async function startSnowflake(engine: Engine, now: () => number = Date.now) {
  /** `polls` is how often a statement is reported as running. */
  const behaviour = { polls: 0, partitionRows: 500 };
  const ran: string[] = [];
  const hold = holding();
  const queries = new Map<string, Query>();
  const handles = new Map<string | null, string>();

  async function report(statementHandle: string, partition: number): Promise<Response> {
    const query = queries.get(statementHandle);
    if (!query) return { status: 404, body: { message: "no such statement" } };
    if (query.timedOut) return { status: 408, body: { code: "000630", sqlState: "57014", statementHandle } };
    if (!query.cancelled && (hold.holds(untagged(query.text)) || query.pollsLeft-- > 0))
      return { status: 202, body: { code: "333334", statementHandle } };
    const outcome = query.cancelled ? new SqlError("SQL execution canceled", "57014") : await query.outcome;
    if (outcome instanceof SqlError) {
      const { message, sqlState } = outcome;
      return { status: 422, body: { code: "002003", message, sqlState, statementHandle } };
    }
    const size = behaviour.partitionRows;
    const data = outcome.rows.slice(partition * size, (partition + 1) * size);
    if (partition > 0)
      return { headers: { "content-encoding": "gzip" }, body: gzipSync(JSON.stringify({ data })) };
    const partitionInfo = Array.from({ length: Math.ceil(outcome.rows.length / size) }, () => ({}));
    return {
      body: { statementHandle, resultSetMetaData: { rowType: outcome.columns, partitionInfo }, data },
    };
  }

  async function history(sql: string): Promise<Answer> {
    const [, tag, part] = /QUERY_TAG = '(.+?)' AND CONTAINS\(QUERY_TEXT, '(.+?)'\)/.exec(sql);
    const [id = null] =
      [...queries].find(([, query]) => query.tag === tag && query.text.includes(part)) ?? [];
    const columns = [
      { name: "ID", type: "text" },
      { name: "LISTED", type: "fixed" },
    ];
    return { columns, rows: [[id, String(queries.size)]] };
  }

  /** Stops the held statements, as their time-out would. */
  function timeOut() {
    for (const query of queries.values()) query.timedOut ||= hold.holds(untagged(query.text));
  }

  const server = await startLoopback((request) => {
    if (!isAuthorized(request, now()))
      return { status: 401, body: { code: "390144", message: "JWT token is invalid." } };
    const { pathname, searchParams } = request.url;
    const [handle, action] = pathname.replace(/^\/api\/v2\/statements\/?/, "").split("/");
    if (action === "cancel") {
      Object.assign(queries.get(handle) ?? {}, { cancelled: true });
      return { body: { code: "000604" } };
    }
    if (handle) return report(handle, Number(searchParams.get("partition")));
    const id = searchParams.get("requestId");
    const earlier = searchParams.get("retry") === "true" ? handles.get(id) : undefined;
    if (earlier) return report(earlier, 0);
    const { statement: text, parameters } = JSON.parse(request.body.toString());
    const [fresh, sql] = [randomUUID(), untagged(text)];
    ran.push(sql);
    handles.set(id, fresh);
    const run = () => (query.cancelled || query.timedOut ? undefined : outcomeOf(engine, sql));
    const outcome = sql.includes("QUERY_HISTORY")
      ? history(sql)
      : hold.holds(sql)
        ? hold.released.then(run)
        : outcomeOf(engine, sql);
    const query: Query = { outcome, text, tag: parameters.query_tag, pollsLeft: behaviour.polls };
    queries.set(fresh, query);
    return report(fresh, 0);
  });

  const settings = snowflakeSettings.parse({
    type: "snowflake",
    account: "myorg-main",
    user: "martsync",
    role: "loader",
    warehouse: "small",
    database: "analytics",
    storage_integration: "bucket_access",
    endpoint: server.url,
  });
  const env = {
    MARTSYNC_SNOWFLAKE_PRIVATE_KEY: String(KEYS.privateKey.export({ type: "pkcs8", format: "pem" })),
  };
  return { ...server, behaviour, hold, timeOut, ran, settings, env };
}
