// The Node.js entry point. The `ws` package can send headers and read a rejected handshake.
import { text } from "node:stream/consumers";
import WebSocket from "ws";

import { Client as PortableClient, type ClientOptions } from "./client.js";
import { getAuthorizationHeaders } from "./endpoint.js";
import type { HttpRequest, HttpResponse } from "./http.js";
import { sendWithNodeHttp } from "./node-http.js";
import { NORMAL_CLOSURE, type Socket, type SocketEvents } from "./websocket-connection.js";

export * from "./index.js";

export class Client extends PortableClient {
  constructor(url?: string, options: ClientOptions = {}) {
    const token = url === undefined ? process.env.RESOLVENT_TOKEN : undefined;
    super(url ?? (process.env.RESOLVENT_URL || undefined), {
      ...options,
      token: options.token ?? token,
    });
  }

  protected override sendHttpRequest(url: string, request: HttpRequest): Promise<HttpResponse> {
    return sendWithNodeHttp(url, request);
  }

  protected override openSocket(url: string, token: string, events: SocketEvents): Socket {
    const socket = new WebSocket(url, {
      headers: getAuthorizationHeaders(token),
      maxPayload: 0,
      perMessageDeflate: false,
    });
    let cause = "the connection was lost";
    let errorBody: string | undefined;
    socket.on("message", (data) => events.onMessage(data.toString()));
    socket.on("error", (error) => (cause = error.message));
    socket.on("unexpected-response", async (_, response) => {
      errorBody = await text(response).catch(() => undefined);
      socket.terminate();
      cause = `HTTP ${response.statusCode}`;
    });
    socket.on("close", (code) => events.onClose(code, cause, errorBody));
    return {
      send: (frame) => socket.send(frame),
      close: () => socket.close(NORMAL_CLOSURE),
      abort: () => socket.terminate(),
    };
  }
}
