"""A small site to search: several scripts, and the same menu and footer on every page."""

HOSTILE = '<img src=x onerror="alert(1)"></script>'

_ARTICLES = {
    "tea": ("Green tea", "Steep green leaves briefly. Tea cools.<p class=banner>We use biscuits"),
    "garden": ("The garden", "We grow green tea and more green tea, beside green tea. " * 5),
    "cafe": ("Café", "Crème brûlée on the Straße in Łódź, with hyphen&shy;ation."),
    "chinese": ("数据库", "如何在SQL数据库中创建索引。"),
    "japanese": ("旅行", "東京のガイドを読みます。"),
    "scripts": ("Alphabets", "Η οδός. Москва. हिन्दी भाषा. كِتَاب جديد. 데이터베이스를 만든다."),
    "tools": ("Tools", "Run pg_dump concurrently for queries, boxes and caches."),
    "hours": ("Opening hours", "From nine to five."),
    "hostile": (
        "Hostile \x1b[2J" + HOSTILE.replace("<", "&lt;"),
        "Hostile " + HOSTILE.replace("<", "&lt;"),
    ),
}


def article(title, text):
    return f"""<!doctype html><meta charset="utf-8"><title>{title} | The Library</title>
        <div><a href="/">Catalogue</a> | <a href="/hours.html">Opening hours</a></div>
        <nav>Breadcrumb to {title}</nav><script>let scripted</script>
        <h1>{title}</h1><p>{text}</p><div>Copyright the lenders</div>"""


def library():
    routes = {f"/{name}.html": article(*each) for name, each in _ARTICLES.items()}
    links = "".join(f'<a href="{path}">→</a>' for path in routes)
    return {"/": article("Welcome", links), **routes}
