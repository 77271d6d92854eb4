import type { Command } from "commander";
import { UsageError } from "../../shared/base/errors.js";
import { openRuntime } from "../context.js";
import { examples, type GlobalOptions, wholeNumber } from "../options.js";
import { note, print, printJson } from "../output/text.js";

// Nobody wants to wait half a minute for curl.
const QUICK = { ingest: { max_wait_seconds: 0.1 }, refresh: { min_interval_seconds: 1 } };

export function addDev(program: Command): void {
  program
    .command("dev")
    .description("serve the functions on loopback, over the local bucket and warehouse")
    .option("--port <n>", "0 picks a free one", wholeNumber(0, 65_535), 8080)
    .addHelpText(
      "after",
      examples(
        "martsync dev --port 8080",
        "curl localhost:8080/ingest -d @examples/push-body.json",
        `curl localhost:8080/v1/track -u dev: -d '{"userId": "u1", "event": "Signed Up"}'`,
        "curl -X POST localhost:8080/merge",
      ),
    )
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions & { port: number }>();
      const runtime = await openRuntime({ ...options, verbose: true }, QUICK);
      if (runtime.config.storage.type !== "folder") {
        throw new UsageError("dev works on a local folder; leave storage out of the configuration");
      }
      const { config } = runtime;
      config.events.proxy_hops = 0;
      // Test calls must not reach a deployment's topic.
      if (config.pubsub) config.pubsub.events_topic = undefined;
      const { startDevServer } = await import("../dev/server.js");
      const server = await startDevServer(runtime, options.port);
      const { recordDevUrl } = await import("../../shared/admin/console-records/dev-url.js");
      const forgetUrl = await recordDevUrl(runtime, server.url);
      const interrupted = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
      await (options.json ? printJson({ url: server.url }) : print(`Listening on ${server.url}`));
      note(`${server.routes.join(", ")}. Ctrl-C stops.`);
      await interrupted;
      await server.stop();
      await forgetUrl();
    });
}
