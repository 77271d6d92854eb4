import {
  Activity,
  Braces,
  Database,
  Gauge,
  History,
  ListChecks,
  ListTree,
  type LucideIcon,
  MailWarning,
  Menu,
  Users,
  X,
} from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { Link, useLocation, useRoute } from "wouter";
import type { Replication } from "../../contract/replications.js";
import { useReplication, useReplications } from "../api/queries.js";
import { pathOf, respond } from "../api/request.js";
import { useSession } from "../api/session.js";
import { Badge } from "../components/badge.js";
import { Button } from "../components/button.js";
import { download } from "../components/code.js";
import { toast } from "../components/toasts.js";
import { atLeast, sentence } from "../format.js";
import { ThemeSwitch } from "./theme.js";

/** Following the link would send no token. */
function saveApiDocument(event: MouseEvent): void {
  event.preventDefault();
  respond("GET", "/openapi.json")
    .then(async (response) => download("openapi.json", await response.blob()))
    .catch(({ message }: Error) => toast(sentence(message)));
}

function Item(props: { href: string; icon: LucideIcon; exact?: boolean; children: ReactNode }): ReactNode {
  const { href, icon: Icon, exact, children } = props;
  const [path] = useLocation();
  const isCurrent = path === href || (!exact && path.startsWith(`${href}/`));
  return (
    <Link href={href} aria-current={isCurrent ? "page" : undefined}>
      <Icon /> {children}
    </Link>
  );
}

function ReplicationItems({ id, all }: { id: string; all: readonly Replication[] }): ReactNode {
  const { isOperator } = useSession();
  const [path, navigate] = useLocation();
  const letters = useReplication(id).data?.dead_letters;
  // Another replication opens at the same page, without what only this one has, such as a job.
  const section = path.split("/").slice(3, 4);
  return (
    <>
      <label className="picker">
        Replication
        <select value={id} onChange={({ target }) => navigate(pathOf(target.value, ...section))}>
          {all.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <Item href={pathOf(id)} icon={Gauge} exact>
        Overview
      </Item>
      <Item href={pathOf(id, "fields")} icon={ListTree}>
        Fields
      </Item>
      <Item href={pathOf(id, "jobs")} icon={ListChecks}>
        Jobs
      </Item>
      <Item href={pathOf(id, "dead-letters")} icon={MailWarning}>
        Dead letters {letters && letters.count > 0 && <Badge tone="warning">{atLeast(letters)}</Badge>}
      </Item>
      <Item href={pathOf(id, "streams")} icon={Activity}>
        Streams
      </Item>
      {isOperator && (
        <Item href={pathOf(id, "people")} icon={Users}>
          People
        </Item>
      )}
      <Item href={pathOf(id, "changes")} icon={History}>
        Changes
      </Item>
    </>
  );
}

export function Sidebar(): ReactNode {
  const { user, role } = useSession();
  const [path] = useLocation();
  const all = useReplications().data ?? [];
  const [, inAddress] = useRoute("/replications/:id/*?");
  const [lastSeen, setLastSeen] = useState(inAddress?.id);
  if (inAddress && inAddress.id !== lastSeen) setLastSeen(inAddress.id);
  const current = all.find(({ id }) => id === lastSeen) ?? all[0];
  // On a phone the menu is folded, and folds again with each new page.
  const [openAt, setOpenAt] = useState<string>();
  if (openAt !== undefined && openAt !== path) setOpenAt(undefined);
  const isOpen = openAt === path;
  return (
    <header className="sidebar" data-open={isOpen}>
      <div className="brand">
        <Link href="/">martsync</Link>
        <Button
          tone="quiet"
          icon={isOpen ? X : Menu}
          aria-expanded={isOpen}
          onClick={() => setOpenAt(isOpen ? undefined : path)}
        >
          Menu
        </Button>
      </div>
      <nav aria-label="Console">
        <Item href="/" icon={Database} exact>
          Replications
        </Item>
        {current && <ReplicationItems id={current.id} all={all} />}
        <a className="last" href="/api/openapi.json" onClick={saveApiDocument}>
          <Braces /> OpenAPI document
        </a>
      </nav>
      <div className="user">
        <p>
          <b title={user}>{user}</b>
          <span className="muted">{role === "operator" ? "Operator" : "Viewer"}</span>
        </p>
        <ThemeSwitch />
      </div>
    </header>
  );
}
