// Asking the server.

export function address(name, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== null && value !== undefined);
  return `api/${name}?${new URLSearchParams(given)}`;
}

export const get = (name, parameters) => answer(address(name, parameters));
export const post = (name, parameters, body) => answer(address(name, parameters), { method: "POST", body });
export const send = action => post("act", {}, new Blob([JSON.stringify(action)], { type: "application/json" }));

async function answer(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The board has stopped. Start it again with `editwright picks board`.");
  });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.error ?? "The board failed. Its terminal says why.");
  return body;
}
