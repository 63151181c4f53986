/** Keeps what was made for each key, and starts afresh when full. */
export class Memo<Key, Value extends object> {
  private readonly values = new Map<Key, Value>();

  constructor(private readonly maxSize: number) {}

  get(key: Key, make: () => Value): Value {
    const known = this.values.get(key);
    if (known !== undefined) return known;
    const value = make();
    if (this.values.size >= this.maxSize) this.values.clear();
    this.values.set(key, value);
    return value;
  }
}
