// Requests to the server. They go one at a time, in the order in which they were made.

let queue = Promise.resolve();

async function send(method, path, body) {
  const options = { method };
  if (body !== undefined) {
    options.body = typeof body === "string" ? body : JSON.stringify(body);
    options.headers = { "content-type": "application/json" };
  }
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("the server does not answer. Is bordsport play still running?");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  const message = answer?.detail ?? `the server failed with status ${response.status}; see its terminal`;
  throw Object.assign(new Error(message), { status: response.status });
}

export function request(method, path, body) {
  const answer = queue.then(() => send(method, path, body));
  queue = answer.catch(() => {});
  return answer;
}
