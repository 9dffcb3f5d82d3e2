// For a second visit: moves the clock, so that every part of a date or a time differs from the first.
{
  const SHIFT = (((400 * 24 + 1) * 60 + 1) * 60 + 1) * 1000;
  const realNow = Date.now;
  Date.now = () => realNow() + SHIFT;
  window.Date = new Proxy(Date, {
    construct: (target, args, derived) => Reflect.construct(target, args.length ? args : [Date.now()], derived),
  });
}
