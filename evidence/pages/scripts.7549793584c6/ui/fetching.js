export async function fetched(name, options) {
  const response = await fetch(name, options);
  if (response.ok) return response;
  throw new Error(`${name}: ${response.status} ${(await response.text()).slice(0, 300)}`);
}

export function inflated(response) {
  return new Response(response.body.pipeThrough(new DecompressionStream("deflate")));
}
