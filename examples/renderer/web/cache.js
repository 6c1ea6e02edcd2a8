// Calls `make` once for each list of arguments, which are compared as JSON.
export function cached(make) {
  const made = new Map();
  return (...parts) => {
    const key = JSON.stringify(parts);
    if (!made.has(key)) made.set(key, make(...parts));
    return made.get(key);
  };
}
