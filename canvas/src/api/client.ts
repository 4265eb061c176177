import { Store } from "../state/store";

const TOKEN = "headrace.token";

/** Null before a login, and empty when a client certificate is the login. */
export const token = new Store(sessionStorage.getItem(TOKEN));

export const clientId = crypto.getRandomValues(new BigUint64Array(2)).join("-");

function keep(value: string | null): void {
  if (value === null) sessionStorage.removeItem(TOKEN);
  else sessionStorage.setItem(TOKEN, value);
  token.set(value);
}

/** A plain object goes as JSON. A refusal is thrown, with the server's words. */
export async function request(method: string, path: string, body?: object): Promise<Response> {
  const headers = new Headers(token.value ? { Authorization: `Bearer ${token.value}` } : {});
  const isJson = body?.constructor === Object;
  if (isJson) headers.set("Content-Type", "application/json");
  const response = await fetch(`nifi-api${path}`, {
    method,
    headers,
    body: isJson ? JSON.stringify(body) : (body as BodyInit | undefined),
  });
  if (response.status === 401) keep(null);
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export async function call<T>(method: string, path: string, body?: object): Promise<T> {
  return (await request(method, path, body)).json();
}

export const get = <T>(path: string) => call<T>("GET", path);

export async function logIn(username: string, password: string): Promise<void> {
  keep(await (await request("POST", "/access/token", new URLSearchParams({ username, password }))).text());
}

export async function logInByCertificate(): Promise<void> {
  await get("/flow/current-user");
  keep("");
}

export async function logOut(): Promise<void> {
  await request("DELETE", "/access/logout");
  sessionStorage.removeItem(TOKEN);
  // Nothing of the flow stays in the tab.
  location.reload();
}

/** Saves an answer as a file. The browser is never told its type, so it cannot run it. */
export async function save(path: string, download: string): Promise<void> {
  const content = await (await request("GET", path)).blob();
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const pause = (millis: number) => new Promise((resolve) => setTimeout(resolve, millis));
