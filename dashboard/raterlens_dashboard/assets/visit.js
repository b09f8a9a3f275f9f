// Once the visit has ended, in whichever tab or by whatever cause, a reload gives the sign-in page.
if (!window.raterlensWatchesVisit) {
  window.raterlensWatchesVisit = true;
  const check = async () => {
    const answer = await fetch("/visit", { cache: "no-store" }).catch(() => null);
    if (answer?.status === 401) {
      document.body.style.display = "none";
      location.reload();
    }
  };
  // One at a time, or a slow network would fill with them.
  const watch = () => check().finally(() => setTimeout(watch, 2000));
  watch();
  // Browsers slow the timers of a tab that is out of sight.
  document.addEventListener("visibilitychange", check);
}
