// Requests to the server.

async function send(method, path, body) {
  const options = { method };
  if (body !== undefined) {
    options.body = typeof body === "string" ? body : JSON.stringify(body);
    options.headers = { "content-type": "application/json" };
  }
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("the server does not answer. Is bordsport play still running?");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => null);
  const message = answer?.detail ?? `the server failed with status ${response.status}; see its terminal`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const request = async (method, path, body) => (await send(method, path, body)).json().catch(() => null);

export const requestFile = async (path) => (await send("GET", path)).blob();
