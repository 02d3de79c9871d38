// For the scripts that run in a page's own world.

const { apply } = Reflect;

/** Puts a proxy in place of a method or getter, which keeps its name and its native look. */
export function patch<Self>(
  owner: object,
  name: string,
  around: (call: (args: unknown[]) => unknown, args: unknown[], self: Self) => unknown,
): void {
  const property = Object.getOwnPropertyDescriptor(owner, name);
  if (!property?.configurable) return;
  const proxy = new Proxy(property.get ?? property.value, {
    apply: (original, self, args) => around((given) => apply(original, self, given), args, self),
  });
  Object.defineProperty(owner, name, { ...property, [property.get ? "get" : "value"]: proxy });
}
