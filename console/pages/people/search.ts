// Who was searched for. An address is logged and passed on, so this is kept with the tab, and ends with it.
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Identifier, Who } from "../../contract/people.js";
import { queryClient } from "../api/queries.js";
import { pathOf, request } from "../api/request.js";

export const KINDS: Record<Who["kind"], string> = {
  email: "E-mail address",
  email_hash: "E-mail hash",
  account: "Account",
  device: "Device id",
  user_point: "User point id",
  user_id: "User id",
  anonymous_id: "Anonymous id",
};

export function identifiersOf({ more = [], ...first }: Who): Identifier[] {
  return [first, ...more];
}

export function nameOf(who: Who): string {
  return identifiersOf(who)
    .map(({ value }) => value)
    .join(", ");
}

/** Setting it drops what was read about anyone before. */
export function useSearched(replication: string): [Who | null, (who: Who | null) => void] {
  const key = `person in ${replication}`;
  const [who, setWho] = useState<Who | null>(() => JSON.parse(sessionStorage.getItem(key) ?? "null"));
  function set(next: Who | null): void {
    if (next) sessionStorage.setItem(key, JSON.stringify(next));
    else sessionStorage.removeItem(key);
    queryClient.removeQueries({ queryKey: ["people"] });
    setWho(next);
  }
  return [who, set];
}

/** A warehouse bills for each search, so none is repeated unasked. */
export function usePeopleQuery<Answer>(
  replication: string,
  route: string,
  body: object | null,
  select?: (answer: Answer) => Answer,
): UseQueryResult<Answer> {
  return useQuery({
    queryKey: ["people", replication, route, body],
    queryFn: () => request<Answer>("POST", pathOf(replication, "people", route), body ?? {}),
    select,
    enabled: body !== null,
    staleTime: Infinity,
    refetchOnWindowFocus: false,
  });
}
