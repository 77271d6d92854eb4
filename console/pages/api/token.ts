// A local console's token. Its storage belongs to this origin, port included, so further tabs are signed in too.
const KEY = "token";

/** Takes it from the printed link, and out of the address, where it could be copied or bookmarked. */
export function keepToken(): void {
  const address = new URL(location.href);
  const token = address.searchParams.get(KEY);
  // Only a local console is plain HTTP. A deployed one's proxy would refuse every request that had a token.
  if (token === null || address.protocol !== "http:") return;
  localStorage.setItem(KEY, token);
  address.searchParams.delete(KEY);
  history.replaceState(null, "", address);
}

export function tokenHeader(): Record<string, string> {
  const token = localStorage.getItem(KEY);
  return token ? { authorization: `Bearer ${token}` } : {};
}
