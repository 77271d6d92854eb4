import type { ReactNode } from "react";
import { Redirect, Route, Switch } from "wouter";
import type { Session } from "../contract/common.js";
import { useGet, useReplication } from "./api/queries.js";
import { SessionContext } from "./api/session.js";
import { Loaded } from "./components/states.js";
import { DeadLettersPage } from "./dead-letters/dead-letters-page.js";
import { JobPage } from "./jobs/job-page.js";
import { JobsPage } from "./jobs/jobs-page.js";
import { PeoplePage } from "./people/people-page.js";
import { ReceiptPage, ReceiptsPage } from "./people/receipts.js";
import { ChangesPage } from "./replication/changes-page.js";
import { FieldsPage } from "./replication/fields-page.js";
import { OverviewPage } from "./replication/overview-page.js";
import { NewReplicationPage } from "./replications/new-replication-page.js";
import { NewSyncPage } from "./replications/new-sync-page.js";
import { ReplicationsPage } from "./replications/replications-page.js";
import { NotFound } from "./shell/not-found.js";
import { Shell } from "./shell/shell.js";
import { LivePage } from "./streams/live-page.js";
import { RulePage } from "./streams/rule-page.js";
import { RulesPage } from "./streams/rules-page.js";
import { SourcesPage } from "./streams/sources-page.js";

function ReplicationRoutes({ id }: { id: string }): ReactNode {
  const query = useReplication(id);
  if (query.error?.status === 404) return <NotFound what="replication" />;
  return (
    <Loaded query={query} what="the replication">
      {(replication) => (
        <Switch>
          <Route path="/replications/:id">
            <OverviewPage replication={replication} />
          </Route>
          <Route path="/replications/:id/jobs">
            <JobsPage replication={replication} />
          </Route>
          <Route path="/replications/:id/jobs/:job">
            {({ job }) => <JobPage replication={replication} id={job} />}
          </Route>
          <Route path="/replications/:id/dead-letters">
            <DeadLettersPage replication={replication} />
          </Route>
          <Route path="/replications/:id/streams">
            <SourcesPage replication={replication} />
          </Route>
          <Route path="/replications/:id/streams/rules">
            <RulesPage replication={replication} />
          </Route>
          <Route path="/replications/:id/streams/new-rule">
            <RulePage replication={replication} />
          </Route>
          <Route path="/replications/:id/streams/rules/:rule">
            {({ rule }) => <RulePage replication={replication} id={rule} />}
          </Route>
          <Route path="/replications/:id/streams/live">
            <LivePage replication={replication} />
          </Route>
          <Route path="/replications/:id/people">
            <PeoplePage replication={replication} />
          </Route>
          <Route path="/replications/:id/people/receipts">
            <ReceiptsPage replication={replication} />
          </Route>
          <Route path="/replications/:id/people/receipts/:receipt">
            {({ receipt }) => <ReceiptPage replication={replication} id={receipt} />}
          </Route>
          <Route path="/replications/:id/fields">
            <FieldsPage replication={replication} />
          </Route>
          <Route path="/replications/:id/changes">
            <ChangesPage replication={replication} />
          </Route>
          <Route>
            <NotFound what="page" />
          </Route>
        </Switch>
      )}
    </Loaded>
  );
}

export function App(): ReactNode {
  const session = useGet<Session>("/session", { staleTime: "static" });
  return (
    <Loaded query={session} what="the console">
      {(known) => (
        <SessionContext value={known}>
          <Shell>
            <Switch>
              <Route path="/" component={ReplicationsPage} />
              <Route path="/new-replication" component={NewReplicationPage} />
              <Route path="/new-synchronization" component={NewSyncPage} />
              <Route path="/replications">
                <Redirect to="/" replace />
              </Route>
              <Route path="/replications/:id/*?">{({ id }) => <ReplicationRoutes key={id} id={id} />}</Route>
              <Route>
                <NotFound what="page" />
              </Route>
            </Switch>
          </Shell>
        </SessionContext>
      )}
    </Loaded>
  );
}
