/** Sets an entry of a map that is ordered by last use, and drops the oldest ones over the limit. */
export function remember<Value>(
  cache: Map<string, Value>,
  key: string,
  value: Value,
  limit: number,
): Value {
  cache.delete(key);
  cache.set(key, value);
  if (cache.size <= limit) return value;
  for (const oldest of cache.keys()) {
    cache.delete(oldest);
    if (cache.size <= limit) break;
  }
  return value;
}
