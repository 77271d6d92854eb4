import {
  QueryClient,
  type UseMutationOptions,
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
  useMutation,
  useMutationState,
  useQuery,
} from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import type { Page } from "../../contract/common.js";
import type { Replication } from "../../contract/replications.js";
import { type ApiError, pathOf, request } from "./request.js";

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: ApiError;
  }
}

export const POLL_MS = 15_000;
export const PAGE_SIZE = 20;

// A console on loopback answers even when the browser is offline.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: "always",
      staleTime: 2000,
      retry: (failures, { status }) => failures === 0 && (status === 0 || status > 500),
    },
    mutations: { networkMode: "always" },
  },
});

type Options<Answer> = Omit<UseQueryOptions<Answer>, "queryKey" | "queryFn">;

export function useGet<Answer>(path: string, options?: Options<Answer>): UseQueryResult<Answer> {
  return useQuery({ queryKey: ["get", path], queryFn: () => request<Answer>("GET", path), ...options });
}

/** `page` counts from 1. The last page stays in view until the next has come, so the pager keeps the focus. */
export function usePageOf<Item>(
  path: string,
  page: number,
  { filter, size = PAGE_SIZE, ...options }: Options<Page<Item>> & { filter?: object; size?: number } = {},
): UseQueryResult<Page<Item>> {
  const list = `${path}?${new URLSearchParams({ ...filter, limit: String(size) })}&offset=`;
  return useGet(`${list}${(page - 1) * size}`, {
    placeholderData: (last, query) => (String(query?.queryKey[1]).startsWith(list) ? last : undefined),
    ...options,
  });
}

export function useReplications(options?: Options<Replication[]>): UseQueryResult<Replication[]> {
  return useGet("/replications", options);
}

export function useReplication(id: string): UseQueryResult<Replication> {
  return useGet(pathOf(id), {
    refetchInterval: POLL_MS,
    placeholderData: () =>
      queryClient.getQueryData<Replication[]>(["get", "/replications"])?.find((one) => one.id === id),
  });
}

export function refresh(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ["get"] });
}

/** Something that the user sets off. It runs once however often it is pressed, and its error goes with the next action. */
export function useAction<Answer, Given = void>(
  options: UseMutationOptions<Answer, ApiError, Given>,
): UseMutationResult<Answer, ApiError, Given> {
  const mutation = useMutation(options);
  const { error, submittedAt, reset, mutateAsync } = mutation;
  const latest = Math.max(...useMutationState({ select: ({ state }) => state.submittedAt }));
  useEffect(() => {
    if (error && latest > submittedAt) reset();
  }, [error, latest, submittedAt, reset]);
  // `isPending` shows only with the next render, which a second click can beat.
  const isRunning = useRef(false);
  return {
    ...mutation,
    mutate(...given) {
      if (isRunning.current) return;
      isRunning.current = true;
      // A failure is shown through `error`.
      void Promise.allSettled([mutateAsync(...given)]).then(() => {
        isRunning.current = false;
      });
    },
  };
}

/** What is on the page is read again afterwards, even after a failure, which may have changed a part. */
export function useChange<Answer, Given = void>(
  change: (given: Given) => Promise<Answer>,
  onSuccess?: (answer: Answer) => void,
): UseMutationResult<Answer, ApiError, Given> {
  // A success stays busy until the page shows it. A failure is shown at once.
  return useAction({
    mutationFn: change,
    onSuccess,
    onSettled: (_, error) => (error ? void refresh() : refresh()),
  });
}
