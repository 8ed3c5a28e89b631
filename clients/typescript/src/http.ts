// The HTTP transport interface, and its implementation for browsers.

export interface HttpRequest {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

export interface HttpResponse {
  status: number;
  retryAfter?: string | null;
  body: string;
}

/** Rejects if no complete response arrives. Only `request.signal` limits the waiting time. */
export type SendHttpRequest = (url: string, request: HttpRequest) => Promise<HttpResponse>;

export async function sendWithFetch(url: string, request: HttpRequest): Promise<HttpResponse> {
  const response = await fetch(url, request);
  const retryAfter = response.headers.get("Retry-After");
  return { status: response.status, retryAfter, body: await response.text() };
}
