"""Keeps a served copy apart from the network, and from the other websites in the same browser."""

from werkzeug.wrappers import Request

from mirror import urls

_LOCAL = "'self' data: blob: about: 'unsafe-inline' 'unsafe-eval'"
_ASSET_KINDS = ("img", "style", "font", "media", "script", "frame")


def headers(keeps_foreign_assets: bool) -> dict[str, str]:
    """For every response. `keeps_foreign_assets` is for a copy made with --no-external-assets."""
    rules = [f"default-src {_LOCAL}", "form-action 'self' javascript:", "frame-ancestors 'self'"]
    if keeps_foreign_assets:
        rules += [f"{kind}-src {_LOCAL} http: https:" for kind in _ASSET_KINDS]
    return {
        "Content-Security-Policy": "; ".join(rules),
        "Cross-Origin-Resource-Policy": "same-origin",
        "Cross-Origin-Opener-Policy": "same-origin",
        "X-DNS-Prefetch-Control": "off",
    }


def is_allowed(request: Request, can_fetch: bool) -> bool:
    """Another website may link to a page, as it cannot read that. It may not make us fetch."""
    if site := request.headers.get("Sec-Fetch-Site"):  # No page can forge this header.
        is_link = request.headers.get("Sec-Fetch-Dest") == "document" and request.method == "GET"
        return site in ("same-origin", "none") or (is_link and not can_fetch)
    if source := request.headers.get("Origin") or request.referrer:
        return urls.origin(source) == f"http://{request.host}"
    is_old_browser = request.user_agent.string.startswith("Mozilla/")
    return not (is_old_browser and can_fetch)
