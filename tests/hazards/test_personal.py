import pytest

from pi_memlint.hazards.personal import find

# The expected span stands between « and ».
PERSONAL = {
    "home path": [
        "cd «/home/linh»/src",
        "It is in «/Users/linh.pham».",
        "file://«/home/linh»/a.html",
        "PATH=/bin:«/home/linh»/bin",
        "代码在«/home/linh»目录下",
        "«/home/小明»/code",
        "«/Users/tua\u0302\u0301n»/code",
        "«/mnt/c/Users/linh»/code",
        r"«C:\Users\linh»\AppData",
        r"«d:\users\Linh Pham»\code",
        r'"«C:\\Users\\linh»\\code"',
        r'"one\n«/home/linh»/a"',
        "«C:/Users/linh» is full",
        r"\\wsl$\Ubuntu«\home\linh»\code",
    ],
    "e-mail address": [
        "Ask «linh.pham@acme.vn».",
        "<«linh+ci@mail.acme.com»>",
        "[mail](mailto:«linh@acme.io»)",
        "联系«12345678@qq.com»获取",
        "_«linh@acme.io»_",
        "«linh@acme.io»: owns billing",
        "For ssh access ask «linh@acme.io»",
        r'"one\n«linh@acme.io»"',
    ],
    "private IP address": [
        "The database is «10.4.0.17».",
        "http://«172.20.1.5»:8080/1",
        "http://«192.168.7.2»/24h",
        "ssh deploy@«10.4.0.17»",
        "HOST=«10.4.0.17»",
        "地址是«192.168.31.8»。",
        "«fd12:3456:789a::5»",
    ],
}
IMPERSONAL = [
    "/home/user/app /home/<name>/ /home/$USER /Users/you/ C:\\Users\\%USERNAME% /home/...",
    "/home/runner/work /home/node/app /Users/Shared/x C:\\Users\\Public\\x",
    "https://acme.io/home/news src/home/view ./home/view /home/index.html GET /users/linh",
    "git@gitlab.com:acme/app.git linh@web1.acme.io:/srv ssh -p 22 linh@web1.acme.io",
    "https://linh@acme.io postgres://app:word@db.acme.io app:word@db.acme.io",
    "left-pad@1.3.0 @acme/ui@latest logo@2x.png getty@tty1.service actions/cache@v4.x",
    "support@acme.io noreply@acme.io 1+linh@users.noreply.github.com data-team@acme.io",
    "linh@example.org linh@shop.example linh@db.local you@gmail.com",
    "10.0.0.0/8 192.168.1.0 172.16.4.1/24 10.0.2.2 172.17.0.1 127.0.0.1 8.8.8.8 172.32.0.1",
    "v10.1.2.3 version 10.2.0.4 lib==10.3.0.26 1.10.2.3.4 10.1.2.3.4 10.0.19041.1 10.1.2.300",
]


@pytest.mark.parametrize(
    ("marked", "kind"), [(text, kind) for kind, texts in PERSONAL.items() for text in texts]
)
def test_personal(marked, kind):
    text = marked.replace("«", "").replace("»", "")
    assert find(text, []) == [(marked.index("«"), marked.index("»") - 1, kind)]


@pytest.mark.parametrize("text", IMPERSONAL)
def test_impersonal(text):
    assert find(text, []) == []


def test_kinds_are_sorted_together():
    assert [hazard[:2] for hazard in find("10.4.0.17 li@acme.io /home/li", [])] == [
        (0, 9),
        (10, 20),
        (21, 29),
    ]
