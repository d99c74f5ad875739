// The last step of a talk with an LMS. Without this, the page has a button or says what to do.

document.getElementById("reply")?.submit();

// The message holds nothing, so any page may hear it.
if (document.getElementById("registered")) {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
}
