type Arguments<Method> = Method extends (...values: infer Values) => unknown ? Values : never;
type Result<Method> = Method extends (...values: never[]) => infer Value ? Value : never;

/** Calls `before` ahead of a method, and what that returns after it. Returns its own undoing. */
export function watch<Target extends object, Name extends keyof Target>(
  prototype: Target,
  method: Name,
  before: (
    target: Target,
    ...values: Arguments<Target[Name]>
  ) => ((result: Result<Target[Name]>) => void) | undefined,
): () => void {
  const original = prototype[method] as (...values: unknown[]) => Result<Target[Name]>;
  Reflect.set(prototype, method, function (this: Target, ...values: Arguments<Target[Name]>) {
    const after = before(this, ...values);
    const result = original.apply(this, values);
    after?.(result);
    return result;
  });
  return () => Reflect.set(prototype, method, original);
}
