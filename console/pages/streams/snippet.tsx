import { type ReactNode, useState } from "react";
import type { Replication } from "../../contract/replications.js";
import type { CollectAddress } from "../../contract/streams.js";
import { useGet } from "../api/queries.js";
import { pathOf } from "../api/request.js";
import { useSession } from "../api/session.js";
import { commandFor } from "../command-line.js";
import { Code } from "../components/code.js";
import { optionsOf, SelectField } from "../components/fields.js";
import { Notice } from "../components/notice.js";
import { Loaded } from "../components/states.js";

const SDKS = {
  next: "Segment, in a browser",
  node: "Segment, in Node.js",
  rudderJs: "RudderStack, in a browser",
  rudderNode: "RudderStack, in Node.js",
  curl: "curl",
};

function snippets(key: string, url: string): Record<keyof typeof SDKS, string> {
  const track = 'analytics.track({ userId: "u1", event: "Signed Up" });';
  return {
    next: `import { AnalyticsBrowser } from "@segment/analytics-next";

const analytics = AnalyticsBrowser.load({
  writeKey: "${key}",
  cdnURL: "${url}",
});
analytics.track("Signed Up");`,
    node: `import { Analytics } from "@segment/analytics-node";

const analytics = new Analytics({
  writeKey: "${key}",
  host: "${url}",
});
${track}`,
    rudderJs: `import { RudderAnalytics } from "@rudderstack/analytics-js/bundled";

const url = "${url}";
const analytics = new RudderAnalytics();
analytics.load("${key}", url, { configUrl: url });
analytics.track("Signed Up");`,
    rudderNode: `import Analytics from "@rudderstack/rudder-sdk-node";

const analytics = new Analytics("${key}", {
  dataPlaneUrl: "${url}",
});
${track}`,
    curl: `curl ${url}/v1/track \\
  -u ${key}: \\
  -d '{"userId": "u1", "event": "Signed Up"}'`,
  };
}

interface Props {
  replication: Replication;
  writeKey?: string;
}

export function Snippet({ replication, writeKey = "YOUR_WRITE_KEY" }: Props): ReactNode {
  const { dir } = useSession();
  const [sdk, setSdk] = useState<keyof typeof SDKS>("next");
  const query = useGet<CollectAddress>(pathOf(replication.id, "collect"), { staleTime: 0 });
  return (
    <Loaded query={query} what="the address for calls">
      {({ url, listening }) => {
        // A local console doesn't know a deployment's address.
        const isElsewhere = dir !== null && listening === null;
        return (
          <>
            {!url && (
              <Notice tone="warning">
                The collect function isn't deployed, so calls have nowhere to go yet.
              </Notice>
            )}
            {dir && listening === false && (
              <Code
                name="First start this, which takes the calls"
                text={commandFor(replication, dir, "dev")}
              />
            )}
            <SelectField<keyof typeof SDKS>
              name="sdk"
              label="SDK"
              hint={isElsewhere && "Put in the address from Terraform's collect_url output."}
              value={sdk}
              onChange={setSdk}
              options={optionsOf(SDKS)}
            />
            <Code name="Snippet" text={snippets(writeKey, url && !isElsewhere ? url : "COLLECT_URL")[sdk]} />
          </>
        );
      }}
    </Loaded>
  );
}
