"""The warnings that one rerun collects, and shows above the page."""

from collections.abc import Hashable, Iterator

from logreg_lab.errors import InputError, SuggestedFix
from logreg_lab.ui.state.session import Session


class NoticeList:
    """Holds one notice per key, in the order of their addition. It starts with the session's messages."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._notices: dict[Hashable, InputError] = {}
        self.add_session_messages()

    def __iter__(self) -> Iterator[InputError]:
        return iter(self._notices.values())

    def __contains__(self, key: Hashable) -> bool:
        return key in self._notices

    def add(self, key: Hashable, message: str, fix: SuggestedFix) -> None:
        """Show `message` in this rerun, with a button for `fix`. It replaces an earlier notice with the same key."""
        self._notices[key] = InputError(message, fix)

    def discard(self, key: Hashable) -> None:
        """Remove the notice with `key`, if there is one."""
        self._notices.pop(key, None)

    def add_persistent(self, message: str) -> None:
        """Show `message` in every rerun until the user's next change."""
        self._session.messages.append(message)
        self.add_session_messages()

    def add_session_messages(self) -> None:
        """Add each of the session's messages, including those that it has received during this rerun."""
        for message in self._session.messages:
            self.add(message, message, SuggestedFix("Dismiss", {}))
