// The HTTP transport for Node.js. Its `fetch` is unsuitable: it times out after 300 s regardless of
// the query's timeout, and under NODE_USE_ENV_PROXY it also sends loopback requests to the proxy.
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

import type { HttpRequest, HttpResponse } from "./http.js";

const CONNECT_TIMEOUT_MS = 10_000;
// Matches URL.hostname, in which IP addresses are normalized.
const LOOPBACK_HOST =
  /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f\w\w:\w+\])$/;

// Unlike the global agents, these ignore the proxy variables. `timeout` closes only idle sockets.
const AGENT_OPTIONS = { keepAlive: true, timeout: 5000 };
const directHttpAgent = new http.Agent(AGENT_OPTIONS);
const directHttpsAgent = new https.Agent(AGENT_OPTIONS);

/** Returns true if the host of `url` is this machine, which a proxy must not be used for. */
export const isLoopback = (url: string) => LOOPBACK_HOST.test(new URL(url).hostname);

export async function sendWithNodeHttp(url: string, request: HttpRequest): Promise<HttpResponse> {
  const { body, ...options } = request;
  const [client, directAgent] = url.startsWith("https:")
    ? [https, directHttpsAgent]
    : [http, directHttpAgent];
  const agent = isLoopback(url) ? directAgent : undefined;
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    const clientRequest = client.request(url, { ...options, agent, timeout: CONNECT_TIMEOUT_MS });
    clientRequest.on("timeout", () => {
      if (!clientRequest.socket?.connecting) return;
      const error = new Error(`connect timed out after ${CONNECT_TIMEOUT_MS} ms`);
      clientRequest.destroy(Object.assign(error, { code: "CONNECT_TIMEOUT" }));
    });
    clientRequest.on("response", resolve).on("error", reject).end(body);
  });
  const retryAfter = response.headers["retry-after"];
  return { status: response.statusCode as number, retryAfter, body: await text(response) };
}
