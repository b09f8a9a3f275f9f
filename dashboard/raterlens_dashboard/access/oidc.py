"""Streamlit's OIDC login says who a visitor is; a list says whether they may come in."""

import json
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote, unquote, urlencode, urlsplit

from starlette.datastructures import Headers
from starlette.requests import Request, cookie_parser
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message
from streamlit import auth_util
from streamlit.errors import StreamlitAuthError
from streamlit.web.server.server_util import AUTH_COOKIE_NAME, get_cookie_secret
from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value

from raterlens.errors import InputError
from raterlens_dashboard.access.address import Address
from raterlens_dashboard.access.gate import Admitted, set_cookie
from raterlens_dashboard.access.page import LOGIN_PATH, login_link, login_page

_PROVIDER = "default"
_TO_PROVIDER, _FROM_PROVIDER = "/auth/login", "/oauth2callback"
_DESTINATION_COOKIE = "raterlens_next"


class OidcLogin:
    paths: tuple[str, ...] = (LOGIN_PATH, _TO_PROVIDER, _FROM_PROVIDER)

    def __init__(self, allowed: Sequence[str]) -> None:
        self._allowed = {entry.strip().lower().removeprefix("@") for entry in allowed}
        if not all("." in entry and not {*entry} & {*" ,;*"} for entry in self._allowed):
            raise InputError("Each --allow takes one e-mail address, or a domain: example.org.")

    def invitation(self, destination: str, problem: str = "", status: int = 401) -> Response:
        link = f'<a href="{login_link(destination)}">Sign in with your work account</a>'
        return login_page(link, problem, status)

    async def answer(self, request: Request, streamlit: ASGIApp) -> ASGIApp | Admitted:
        if request.scope["path"] == LOGIN_PATH:
            return _to_provider(request)
        if request.scope["path"] == _TO_PROVIDER:
            return streamlit
        destination = unquote(request.cookies.get(_DESTINATION_COOKIE, "/"))
        if not (claims := await _claims(request, streamlit)):
            return self.invitation(destination, "The sign-in did not finish. Try again.")
        if objection := self.objection(claims):
            return self.invitation(destination, objection, 403)
        return Admitted(destination)

    def objection(self, claims: Mapping[str, Any]) -> str:
        """Some providers let anyone type any address. `xms_edov` is Microsoft's word for it."""
        email = str(claims.get("email", ""))
        if not any(claims.get(name) in (True, "true") for name in ("email_verified", "xms_edov")):
            return "Your provider has not confirmed this account's e-mail address."
        _, at, domain = email.lower().rpartition("@")
        # Beyond ASCII, another letter can have the same lower case.
        if not (at and email.isascii() and {email.lower(), domain} & self._allowed):
            return f"{email or 'This account'} is not on the list of those who may come in."
        return ""


def require_a_provider(address: Address) -> None:
    if not auth_util.is_authlib_installed():
        raise InputError("--allow needs Authlib: pip install 'streamlit[auth]'.")
    try:
        auth_util.validate_auth_credentials(_PROVIDER)
    except StreamlitAuthError as error:
        raise InputError(f"--allow needs an OIDC login. {' '.join(str(error).split())}") from None
    back = urlsplit(auth_util.get_redirect_uri(auth_util.get_secrets_auth_section()) or "")
    if back.path != _FROM_PROVIDER or not address.answers_to(back.netloc):
        raise InputError(
            f"redirect_uri in secrets.toml must end in {_FROM_PROVIDER}, at the name that is "
            "given with --host or --public-host."
        )


def _to_provider(request: Request) -> Response:
    query = urlencode({"provider": auth_util.encode_provider_token(_PROVIDER)})
    response = RedirectResponse(f"{_TO_PROVIDER}?{query}", 303)
    destination = quote(request.query_params.get("next", "/"), safe="")
    set_cookie(response, request, _DESTINATION_COOKIE, destination)
    return response


async def _claims(request: Request, streamlit: ASGIApp) -> dict[str, Any]:
    """Streamlit's own cookies, which last a month and hold tokens, never reach the browser."""
    cookies: dict[str, str] = {}

    async def keep_cookies(message: Message) -> None:
        for header in Headers(raw=message.get("headers", [])).getlist("set-cookie"):
            cookies.update(cookie_parser(header.partition(";")[0]))

    def signed(name: str) -> bytes | None:
        value = cookies.get(name)
        return decode_signed_value(get_cookie_secret(), name, value.encode()) if value else None

    await streamlit(request.scope, request.receive, keep_cookies)
    return json.loads(auth_util.get_cookie_with_chunks(signed, AUTH_COOKIE_NAME) or "{}")
