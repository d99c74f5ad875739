SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.aliases (
    course_id integer NOT NULL,
    external_id text NOT NULL,
    enrolment_id integer NOT NULL
);
CREATE TABLE public.api_tokens (
    id integer NOT NULL,
    name text NOT NULL,
    token_hash text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone,
    course_id integer,
    rights text,
    maker_id integer,
    sign_in_hash text
);
CREATE SEQUENCE public.api_tokens_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.api_tokens_id_seq OWNED BY public.api_tokens.id;
CREATE TABLE public.assignments (
    id integer NOT NULL,
    course_id integer NOT NULL,
    title text NOT NULL,
    is_draft boolean NOT NULL,
    opens_at timestamp with time zone,
    due_at timestamp with time zone,
    closes_at timestamp with time zone,
    late_penalty double precision NOT NULL,
    lms_owns_lateness boolean NOT NULL,
    max_attempts integer,
    counts text NOT NULL,
    counts_practice boolean DEFAULT false NOT NULL
);
CREATE SEQUENCE public.assignments_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.assignments_id_seq OWNED BY public.assignments.id;
CREATE TABLE public.audit_entries (
    id integer NOT NULL,
    course_id integer NOT NULL,
    at timestamp with time zone NOT NULL,
    who text NOT NULL,
    user_id integer,
    action text NOT NULL,
    reason text NOT NULL,
    enrolment_id integer,
    exercise_id integer
);
CREATE SEQUENCE public.audit_entries_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.audit_entries_id_seq OWNED BY public.audit_entries.id;
CREATE TABLE public.comments (
    submission_id integer NOT NULL,
    text text NOT NULL,
    who text NOT NULL,
    at timestamp with time zone NOT NULL
);
CREATE TABLE public.course_passwords (
    user_id integer NOT NULL,
    course_id integer NOT NULL,
    role text NOT NULL,
    password_hash text NOT NULL
);
CREATE TABLE public.courses (
    id integer NOT NULL,
    slug text NOT NULL,
    title text NOT NULL,
    time_zone text NOT NULL,
    join_token text NOT NULL,
    is_joinable boolean DEFAULT true NOT NULL,
    page text,
    solutions text DEFAULT 'after_close'::text NOT NULL,
    is_deleted boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.courses_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.courses_id_seq OWNED BY public.courses.id;
CREATE TABLE public.deliveries (
    id bigint NOT NULL,
    course_id integer NOT NULL,
    enrolment_id integer,
    event text NOT NULL,
    destination text NOT NULL,
    state text NOT NULL,
    queued_at timestamp with time zone NOT NULL,
    due_at double precision,
    lease text,
    revision integer NOT NULL,
    tries integer NOT NULL,
    tried_at timestamp with time zone,
    words text NOT NULL,
    webhook_id integer,
    exercise_id integer,
    message_id text,
    body bytea,
    line_item_id integer,
    lms_user_id integer,
    stamp bigint,
    lms_has text,
    lms_submitted_at timestamp with time zone
);
CREATE SEQUENCE public.deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.deliveries_id_seq OWNED BY public.deliveries.id;
CREATE TABLE public.drafts (
    user_id integer NOT NULL,
    exercise_id integer NOT NULL,
    source bytea NOT NULL,
    saved_at timestamp with time zone NOT NULL
);
CREATE TABLE public.enrolments (
    id integer NOT NULL,
    course_id integer NOT NULL,
    user_id integer NOT NULL,
    role text NOT NULL,
    external_id text,
    id_is_made_up boolean DEFAULT false NOT NULL,
    email text,
    login text,
    section text,
    canvas_id text,
    matched_by_email boolean DEFAULT false NOT NULL,
    roster_name text,
    created_at timestamp with time zone NOT NULL,
    removed_at timestamp with time zone
);
CREATE SEQUENCE public.enrolments_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.enrolments_id_seq OWNED BY public.enrolments.id;
CREATE TABLE public.exercise_drafts (
    course_id integer NOT NULL,
    slug text NOT NULL,
    revision integer NOT NULL,
    files bytea,
    title text,
    base_version integer NOT NULL
);
CREATE TABLE public.exercise_versions (
    id integer NOT NULL,
    exercise_id integer NOT NULL,
    title text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    grading_digest text,
    files bytea NOT NULL,
    built bytea NOT NULL
);
CREATE SEQUENCE public.exercise_versions_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.exercise_versions_id_seq OWNED BY public.exercise_versions.id;
CREATE TABLE public.exercises (
    id integer NOT NULL,
    course_id integer NOT NULL,
    slug text NOT NULL,
    bundled_digest text,
    "position" integer,
    assignment_id integer,
    points double precision NOT NULL,
    is_practice boolean NOT NULL
);
CREATE SEQUENCE public.exercises_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.exercises_id_seq OWNED BY public.exercises.id;
CREATE TABLE public.extensions (
    assignment_id integer NOT NULL,
    enrolment_id integer NOT NULL,
    due_at timestamp with time zone,
    closes_at timestamp with time zone,
    extra_attempts integer NOT NULL
);
CREATE TABLE public.hint_openings (
    user_id integer NOT NULL,
    exercise_id integer NOT NULL,
    number integer NOT NULL,
    opened_at timestamp with time zone NOT NULL
);
CREATE TABLE public.invitations (
    id integer NOT NULL,
    token_hash text NOT NULL,
    course_id integer NOT NULL,
    role text NOT NULL,
    enrolment_id integer,
    note text NOT NULL,
    gives_creating boolean DEFAULT false NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    issuer_id integer,
    api_token_id integer
);
CREATE SEQUENCE public.invitations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.invitations_id_seq OWNED BY public.invitations.id;
CREATE TABLE public.jobs (
    id integer NOT NULL,
    submission_id integer,
    run_id integer,
    enrolment_id integer NOT NULL,
    version_id integer NOT NULL,
    regrade_id integer,
    queued_at timestamp with time zone NOT NULL,
    lane integer NOT NULL,
    turn integer NOT NULL,
    tries integer NOT NULL,
    lease text,
    claimable_at double precision NOT NULL
);
CREATE SEQUENCE public.jobs_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.jobs_id_seq OWNED BY public.jobs.id;
CREATE TABLE public.keyed_requests (
    key_hash text NOT NULL,
    request_hash text NOT NULL,
    began_at timestamp with time zone NOT NULL,
    sealed_answer bytea
);
CREATE TABLE public.launch_links (
    token_hash text NOT NULL,
    api_token_id integer NOT NULL,
    enrolment_id integer NOT NULL,
    exercise_id integer NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.lti_courses (
    id integer NOT NULL,
    platform_id integer NOT NULL,
    deployment text NOT NULL,
    lms_id text NOT NULL,
    course_id integer NOT NULL,
    title text NOT NULL,
    members_url text,
    line_items_url text,
    synced_at timestamp with time zone
);
CREATE SEQUENCE public.lti_courses_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.lti_courses_id_seq OWNED BY public.lti_courses.id;
CREATE TABLE public.lti_deployments (
    id integer NOT NULL,
    platform_id integer NOT NULL,
    lms_id text NOT NULL
);
CREATE SEQUENCE public.lti_deployments_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.lti_deployments_id_seq OWNED BY public.lti_deployments.id;
CREATE TABLE public.lti_keys (
    kid text NOT NULL,
    private_pem text NOT NULL,
    signs_from timestamp with time zone NOT NULL,
    published_until timestamp with time zone
);
CREATE TABLE public.lti_line_items (
    id integer NOT NULL,
    linked_course_id integer NOT NULL,
    url text NOT NULL,
    exercise_id integer,
    assignment_id integer
);
CREATE SEQUENCE public.lti_line_items_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.lti_line_items_id_seq OWNED BY public.lti_line_items.id;
CREATE TABLE public.lti_platforms (
    id integer NOT NULL,
    name text NOT NULL,
    issuer text NOT NULL,
    client_id text NOT NULL,
    authorization_url text NOT NULL,
    token_url text NOT NULL,
    token_audience text,
    keys_url text NOT NULL,
    origins text NOT NULL,
    trusts_sis_ids boolean NOT NULL,
    keys text,
    keys_fetched_at timestamp with time zone
);
CREATE SEQUENCE public.lti_platforms_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.lti_platforms_id_seq OWNED BY public.lti_platforms.id;
CREATE TABLE public.lti_refusals (
    id integer NOT NULL,
    at timestamp with time zone NOT NULL,
    reason text NOT NULL
);
CREATE SEQUENCE public.lti_refusals_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.lti_refusals_id_seq OWNED BY public.lti_refusals.id;
CREATE TABLE public.lti_tickets (
    token_hash text NOT NULL,
    content text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.lti_users (
    id integer NOT NULL,
    linked_course_id integer NOT NULL,
    sub text NOT NULL,
    enrolment_id integer NOT NULL,
    is_student boolean NOT NULL,
    has_left boolean DEFAULT false NOT NULL
);
CREATE SEQUENCE public.lti_users_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.lti_users_id_seq OWNED BY public.lti_users.id;
CREATE TABLE public.marks (
    enrolment_id integer NOT NULL,
    exercise_id integer NOT NULL,
    score double precision,
    earned double precision,
    overridden boolean NOT NULL,
    submission_id integer,
    late_days integer NOT NULL,
    attempts integer NOT NULL,
    updated_at timestamp with time zone NOT NULL
);
CREATE TABLE public.overrides (
    enrolment_id integer NOT NULL,
    exercise_id integer NOT NULL,
    score double precision NOT NULL
);
CREATE TABLE public.previewed_results (
    result_id integer NOT NULL,
    regrade_id integer NOT NULL
);
CREATE TABLE public.regrades (
    id integer NOT NULL,
    exercise_id integer NOT NULL,
    version_id integer NOT NULL,
    only_errors boolean NOT NULL,
    started_at timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.regrades_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.regrades_id_seq OWNED BY public.regrades.id;
CREATE TABLE public.reset_links (
    token_hash text NOT NULL,
    user_id integer NOT NULL,
    course_id integer,
    role text,
    expires_at timestamp with time zone NOT NULL,
    issuer_id integer,
    api_token_id integer
);
CREATE TABLE public.result_tallies (
    layout text NOT NULL,
    totals json NOT NULL
);
CREATE TABLE public.results (
    id integer NOT NULL,
    submission_id integer NOT NULL,
    version_id integer NOT NULL,
    verdict text NOT NULL,
    score double precision,
    graded_at timestamp with time zone NOT NULL,
    report bytea NOT NULL
);
CREATE SEQUENCE public.results_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.results_id_seq OWNED BY public.results.id;
CREATE TABLE public.runs (
    id integer NOT NULL,
    public_id text NOT NULL,
    enrolment_id integer NOT NULL,
    exercise_id integer NOT NULL,
    received_at timestamp with time zone NOT NULL,
    call bytea,
    report bytea,
    source bytea NOT NULL
);
CREATE SEQUENCE public.runs_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.runs_id_seq OWNED BY public.runs.id;
CREATE TABLE public.secrets (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.setup_links (
    token_hash text NOT NULL
);
CREATE TABLE public.sign_in_tries (
    id integer NOT NULL,
    email_hash text NOT NULL,
    address_hash text NOT NULL,
    lapses_at timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.sign_in_tries_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sign_in_tries_id_seq OWNED BY public.sign_in_tries.id;
CREATE TABLE public.sign_ins (
    token_hash text NOT NULL,
    user_id integer NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    course_id integer,
    role text,
    api_token_id integer
);
CREATE TABLE public.submissions (
    id integer NOT NULL,
    public_id text NOT NULL,
    enrolment_id integer NOT NULL,
    exercise_id integer NOT NULL,
    received_at timestamp with time zone NOT NULL,
    idempotency_key text,
    request_hash text,
    is_practice boolean DEFAULT false NOT NULL,
    result_id integer,
    verdict text,
    score double precision,
    source bytea NOT NULL
);
CREATE SEQUENCE public.submissions_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.submissions_id_seq OWNED BY public.submissions.id;
CREATE TABLE public.symptoms (
    result_id integer NOT NULL,
    failed_cases text NOT NULL,
    mistake text,
    behaviour text
);
CREATE TABLE public.users (
    id integer NOT NULL,
    name text NOT NULL,
    email text,
    password_hash text,
    is_admin boolean NOT NULL,
    creates_courses boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.users_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.users_id_seq OWNED BY public.users.id;
CREATE TABLE public.webhooks (
    id integer NOT NULL,
    course_id integer NOT NULL,
    url text NOT NULL,
    secret text NOT NULL,
    events json NOT NULL,
    off_because text,
    created_at timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.webhooks_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.webhooks_id_seq OWNED BY public.webhooks.id;
ALTER TABLE ONLY public.api_tokens ALTER COLUMN id SET DEFAULT nextval('public.api_tokens_id_seq'::regclass);
ALTER TABLE ONLY public.assignments ALTER COLUMN id SET DEFAULT nextval('public.assignments_id_seq'::regclass);
ALTER TABLE ONLY public.audit_entries ALTER COLUMN id SET DEFAULT nextval('public.audit_entries_id_seq'::regclass);
ALTER TABLE ONLY public.courses ALTER COLUMN id SET DEFAULT nextval('public.courses_id_seq'::regclass);
ALTER TABLE ONLY public.deliveries ALTER COLUMN id SET DEFAULT nextval('public.deliveries_id_seq'::regclass);
ALTER TABLE ONLY public.enrolments ALTER COLUMN id SET DEFAULT nextval('public.enrolments_id_seq'::regclass);
ALTER TABLE ONLY public.exercise_versions ALTER COLUMN id SET DEFAULT nextval('public.exercise_versions_id_seq'::regclass);
ALTER TABLE ONLY public.exercises ALTER COLUMN id SET DEFAULT nextval('public.exercises_id_seq'::regclass);
ALTER TABLE ONLY public.invitations ALTER COLUMN id SET DEFAULT nextval('public.invitations_id_seq'::regclass);
ALTER TABLE ONLY public.jobs ALTER COLUMN id SET DEFAULT nextval('public.jobs_id_seq'::regclass);
ALTER TABLE ONLY public.lti_courses ALTER COLUMN id SET DEFAULT nextval('public.lti_courses_id_seq'::regclass);
ALTER TABLE ONLY public.lti_deployments ALTER COLUMN id SET DEFAULT nextval('public.lti_deployments_id_seq'::regclass);
ALTER TABLE ONLY public.lti_line_items ALTER COLUMN id SET DEFAULT nextval('public.lti_line_items_id_seq'::regclass);
ALTER TABLE ONLY public.lti_platforms ALTER COLUMN id SET DEFAULT nextval('public.lti_platforms_id_seq'::regclass);
ALTER TABLE ONLY public.lti_refusals ALTER COLUMN id SET DEFAULT nextval('public.lti_refusals_id_seq'::regclass);
ALTER TABLE ONLY public.lti_users ALTER COLUMN id SET DEFAULT nextval('public.lti_users_id_seq'::regclass);
ALTER TABLE ONLY public.regrades ALTER COLUMN id SET DEFAULT nextval('public.regrades_id_seq'::regclass);
ALTER TABLE ONLY public.results ALTER COLUMN id SET DEFAULT nextval('public.results_id_seq'::regclass);
ALTER TABLE ONLY public.runs ALTER COLUMN id SET DEFAULT nextval('public.runs_id_seq'::regclass);
ALTER TABLE ONLY public.sign_in_tries ALTER COLUMN id SET DEFAULT nextval('public.sign_in_tries_id_seq'::regclass);
ALTER TABLE ONLY public.submissions ALTER COLUMN id SET DEFAULT nextval('public.submissions_id_seq'::regclass);
ALTER TABLE ONLY public.users ALTER COLUMN id SET DEFAULT nextval('public.users_id_seq'::regclass);
ALTER TABLE ONLY public.webhooks ALTER COLUMN id SET DEFAULT nextval('public.webhooks_id_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('0001');
INSERT INTO public.api_tokens VALUES (1, 'Site', 'cdfe74783098be85d1623455ab755be1bc05cb8f5056108f42a7df86f6cc0fed', '2027-01-02 16:21:19.748553+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.api_tokens VALUES (2, 'Gradebook', '29d93402f9c10e0326f29cceaa7700b1f09727a8853449b2409ed4153bae4125', '2027-01-02 16:21:21.592588+00', NULL, 2, 'read', 2, NULL);
INSERT INTO public.api_tokens VALUES (3, 'Laptop', '32bde673debaa5104ea55794ab489d43e9002312ca6d0b68b1a1d2f9ccdc8eed', '2027-01-02 16:21:21.601631+00', NULL, 2, 'learn', 8, NULL);
INSERT INTO public.api_tokens VALUES (4, 'Staff', '2c841022350dec7b0cb32dff812b1f8fcc08fb9819559b609bc307918f7c7480', '2027-01-02 16:21:21.608149+00', NULL, 2, 'submit read grade author people manage', 2, NULL);
INSERT INTO public.assignments VALUES (1, 2, 'Week 1', false, NULL, '2027-01-01 04:00:59.999999+00', NULL, 0.1, false, 5, 'best', false);
INSERT INTO public.audit_entries VALUES (1, 1, '2027-01-02 16:21:19.79898+00', 'API token “Site”', NULL, 'deleted the exercise relu6', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (2, 1, '2027-01-02 16:21:19.818071+00', 'API token “Site”', NULL, 'deleted the exercise softsign', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (3, 1, '2027-01-02 16:21:19.834504+00', 'API token “Site”', NULL, 'deleted the exercise tanh', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (4, 1, '2027-01-02 16:21:19.849963+00', 'API token “Site”', NULL, 'deleted the exercise elu', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (5, 1, '2027-01-02 16:21:19.863439+00', 'API token “Site”', NULL, 'deleted the exercise softplus', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (6, 1, '2027-01-02 16:21:19.878758+00', 'API token “Site”', NULL, 'deleted the exercise sigmoid-gradient', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (7, 1, '2027-01-02 16:21:19.893016+00', 'API token “Site”', NULL, 'deleted the exercise numpy-relu', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (8, 1, '2027-01-02 16:21:19.90871+00', 'API token “Site”', NULL, 'deleted the exercise image-to-vector', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (9, 1, '2027-01-02 16:21:19.923032+00', 'API token “Site”', NULL, 'deleted the exercise normalize-rows', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (10, 1, '2027-01-02 16:21:19.936403+00', 'API token “Site”', NULL, 'deleted the exercise softmax', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (11, 1, '2027-01-02 16:21:19.948683+00', 'API token “Site”', NULL, 'deleted the exercise relu-lab', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (12, 2, '2027-01-02 16:21:19.954678+00', 'API token “Site”', NULL, 'created the course', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (13, 2, '2027-01-02 16:21:19.972093+00', 'API token “Site”', NULL, 'made an invitation for the role of instructor', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (14, 2, '2027-01-02 16:21:20.20437+00', 'Instructor One', 2, 'accepted an invitation as instructor', '', 1, NULL);
INSERT INTO public.audit_entries VALUES (15, 2, '2027-01-02 16:21:20.457488+00', 'API token “Site”', NULL, 'made an invitation for the role of assistant', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (16, 2, '2027-01-02 16:21:20.685633+00', 'Assistant One', 3, 'accepted an invitation as assistant', '', 2, NULL);
INSERT INTO public.audit_entries VALUES (17, 2, '2027-01-02 16:21:20.963745+00', 'API token “Site”', NULL, 'enrolled this person as student', '', 3, NULL);
INSERT INTO public.audit_entries VALUES (18, 2, '2027-01-02 16:21:20.972962+00', 'API token “Site”', NULL, 'enrolled this person as student', '', 4, NULL);
INSERT INTO public.audit_entries VALUES (19, 2, '2027-01-02 16:21:20.98804+00', 'API token “Site”', NULL, 'enrolled this person as student', '', 5, NULL);
INSERT INTO public.audit_entries VALUES (20, 2, '2027-01-02 16:21:20.997112+00', 'API token “Site”', NULL, 'enrolled this person as student', '', 6, NULL);
INSERT INTO public.audit_entries VALUES (21, 2, '2027-01-02 16:21:21.013259+00', 'API token “Site”', NULL, 'made a link to claim this enrolment', '', 3, NULL);
INSERT INTO public.audit_entries VALUES (22, 2, '2027-01-02 16:21:21.371374+00', 'Student One', 8, 'accepted an invitation as student', '', 3, NULL);
INSERT INTO public.audit_entries VALUES (23, 2, '2027-01-02 16:21:21.593684+00', 'Instructor One', 2, 'made the API token “Gradebook”, with the rights: read', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (24, 2, '2027-01-02 16:21:21.603393+00', 'Student One', 8, 'made a personal token', '', 3, NULL);
INSERT INTO public.audit_entries VALUES (25, 2, '2027-01-02 16:21:21.609187+00', 'Instructor One', 2, 'made the API token “Staff”, with the rights: submit, read, grade, author, people, manage', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (26, 2, '2027-01-02 16:21:22.068312+00', 'API token “Staff”', NULL, 'published version 1 of double', '', NULL, 13);
INSERT INTO public.audit_entries VALUES (27, 2, '2027-01-02 16:21:23.050904+00', 'API token “Staff”', NULL, 'published version 1 of line', '', NULL, 14);
INSERT INTO public.audit_entries VALUES (28, 2, '2027-01-02 16:21:23.062396+00', 'API token “Staff”', NULL, 'opened line for practice', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (29, 2, '2027-01-02 16:21:23.072658+00', 'API token “Staff”', NULL, 'created the assignment “Week 1”: state from draft to published; due date from none to Fri 1 Jan 2027, 05:00 CET; late penalty from 0% a day to 10% a day; attempts from unlimited to 5; double added, worth 10', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (30, 2, '2027-01-02 16:21:23.097665+00', 'API token “Staff”', NULL, 'gave an extension on “Week 1”: due Tue 1 Jan 2199, 01:00 CET; 1 extra attempt', 'Illness', 3, NULL);
INSERT INTO public.audit_entries VALUES (31, 2, '2027-01-02 16:21:23.107626+00', 'API token “Staff”', NULL, 'gave an extension on “Week 1”: due Tue 1 Jan 2199, 01:00 CET; 1 extra attempt', 'Illness', 5, NULL);
INSERT INTO public.audit_entries VALUES (32, 2, '2027-01-02 16:21:23.405516+00', 'API token “Staff”', NULL, 'published version 2 of double', '', NULL, 13);
INSERT INTO public.audit_entries VALUES (33, 2, '2027-01-02 16:21:23.428221+00', 'API token “Staff”', NULL, 'previewed a regrade of 1 submission', '', NULL, 13);
INSERT INTO public.audit_entries VALUES (34, 2, '2027-01-02 16:21:23.495749+00', 'API token “Staff”', NULL, 'applied a regrade of 1 submission', '', NULL, 13);
INSERT INTO public.audit_entries VALUES (35, 2, '2027-01-02 16:21:23.968389+00', 'API token “Staff”', NULL, 'published version 3 of double', '', NULL, 13);
INSERT INTO public.audit_entries VALUES (36, 2, '2027-01-02 16:21:24.010526+00', 'API token “Staff”', NULL, 'overrode the mark, from 1.6 of 10 to 7.5 of 10', 'Explained it in person.', 6, 13);
INSERT INTO public.audit_entries VALUES (37, 2, '2027-01-02 16:21:24.016719+00', 'API token “Staff”', NULL, 'removed this person from the course', '', 6, NULL);
INSERT INTO public.audit_entries VALUES (38, 2, '2027-01-02 16:21:24.04734+00', 'API token “Staff”', NULL, 'commented on a submission', 'Twice, not squared.', 3, 13);
INSERT INTO public.audit_entries VALUES (39, 2, '2027-01-02 16:21:24.670302+00', 'Instructor One', 2, 'made a code with which an LMS course can link this one', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (40, 2, '2027-01-02 16:21:24.690984+00', 'Teacher 1', NULL, 'linked the LMS course “Course 1”', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (41, 2, '2027-01-02 16:21:24.881538+00', 'Campus LMS', NULL, 'linked a grade column to “Doubling”', '', NULL, NULL);
INSERT INTO public.audit_entries VALUES (42, 2, '2027-01-02 16:21:24.948512+00', 'API token “Staff”', NULL, 'added the webhook to 127.0.0.1:36299', '', NULL, NULL);
INSERT INTO public.comments VALUES (1, 'Twice, not squared.', 'Staff', '2027-01-02 16:21:24.046+00');
INSERT INTO public.courses VALUES (1, 'starter', 'Starter course', 'UTC', 'f5b165224a58b791df6af1d8303e61cd', true, '## What you will learn

An activation function is the bend in a neuron: without it, a network could draw only straight lines. You
will write seven of them, find a gradient, move from lists to numpy arrays, and end by building a curve
from ReLUs by hand. You need basic Python, exponentials and logarithms.

## Seven activations, side by side

Three are S-shaped. They squeeze every input into a fixed range, and flatten towards an *asymptote* at each
end.

```plot
title = "S-shaped activations"
x = [-6, 6]
curves = [
  { label = "sigmoid", y = "1 / (1 + exp(-x))" },
  { label = "tanh", y = "tanh(x)" },
  { label = "softsign", y = "x / (1 + abs(x))", style = "dashed" },
]
```

Four are ramps. They hold back negative inputs and let positive ones through, up to a ceiling in the case
of ReLU6.

```plot
title = "Ramp-shaped activations"
x = [-4, 8]
curves = [
  { label = "ReLU", y = "max(0, x)" },
  { label = "ReLU6", y = "min(max(0, x), 6)", style = "dashed" },
  { label = "softplus", y = "log(1 + exp(x))", style = "thin" },
  { label = "ELU", y = "exp(x) - 1 if x < 0 else x", style = "thin" },
]
```

| Activation | Range | Corners | Zero-centred |
|---|---|---|---|
| Sigmoid | $(0, 1)$ | None | No |
| Tanh | $(-1, 1)$ | None | Yes |
| Softsign | $(-1, 1)$ | None | Yes |
| ReLU | $[0, \infty)$ | At 0 | No |
| ReLU6 | $[0, 6]$ | At 0 and 6 | No |
| Softplus | $(0, \infty)$ | None | No |
| ELU | $(-1, \infty)$ | None | Roughly |

A square bracket marks a value that the function reaches, and a round one a value that it only approaches.

## How to choose

**Range.** An output must be able to reach the values that you want to predict, and ideally no others.

**Smoothness.** At a corner the slope jumps. Training copes well with that, but a smooth curve is better
when you need the slope of the network''s own output.

**Zero-centring.** If a neuron''s inputs are all positive, each example pushes all its weights the same way,
and training zigzags. Activations on both sides of 0 avoid that.

**Vanishing gradients.** Training multiplies by an activation''s slope at every layer, so small slopes leave
the first layers little to learn from. The S-shaped curves flatten at both ends, softsign most slowly. The
ReLU keeps a slope of 1 for all positive inputs, but has none for negative ones, where ELU and softplus
keep a little.

```plot
title = "Slopes"
x = [-6, 6]
curves = [
  { label = "sigmoid", y = "exp(-x) / (1 + exp(-x)) ** 2" },
  { label = "tanh", y = "1 - tanh(x) ** 2" },
  { label = "softsign", y = "1 / (1 + abs(x)) ** 2", style = "dashed" },
  { label = "ELU", y = "exp(x) if x < 0 else 1", style = "thin" },
]
```

| You need | Start with |
|---|---|
| A hidden layer | ReLU |
| A hidden layer whose ReLUs get stuck at 0 | ELU |
| Activations stored in few bits | ReLU6 |
| A value between -1 and 1 | Tanh or softsign |
| An output that must be positive | Softplus |
| The probability of yes or no | Sigmoid |
| Probabilities for several classes | Softmax, which acts on a whole row |
', 'always', false, '2027-01-02 16:21:17.085689+00');
INSERT INTO public.courses VALUES (2, 'algebra', 'Algebra', 'Europe/Paris', '85c924c3597164c4a6058a00581a22b2', true, NULL, 'after_close', false, '2027-01-02 16:21:19.952001+00');
INSERT INTO public.deliveries VALUES (1, 2, 9, 'submission.graded', 'webhook 1', 'pending', '2199-01-01 00:00:00+00', 1, NULL, 0, 0, NULL, '', 1, 13, 'msg_25fa5e039f52a8e8a95f64d6589c1f78', '\x7b2274797065223a227375626d697373696f6e2e677261646564222c2274696d657374616d70223a22323032372d30312d30325431363a32313a32342e3936323332322b30303a3030222c2264617461223a7b226964223a223733613962656634393962626634646337626432613466326338616635626439222c22636f75727365223a22616c6765627261222c226578657263697365223a22646f75626c65222c2273747564656e74223a2273747564656e742d66697665222c22656e726f6c6d656e745f6964223a392c22726f6c65223a2273747564656e74222c2272656365697665645f6174223a22323032372d30312d30325431363a32313a32342e3933333937362b30303a3030222c22737461747573223a22677261646564222c227265706f7274223a7b2276657264696374223a22706173736564222c2273636f7265223a312e302c226d657373616765223a22416c6c2034206361736573207061737365642e222c226361736573223a5b7b226e616d65223a22776f726b6564206578616d706c65222c2276697369626c65223a747275652c2276657264696374223a22706173736564222c22706f696e7473223a312e302c226d657373616765223a22222c22696e70757473223a7b7d2c2263616c6c223a22736f6c7665285b312c20322c20335d29222c226578706563746564223a225b322c20342c20365d222c2272657475726e6564223a225b322c20342c20365d222c227072696e746564223a22227d2c7b226e616d65223a22647261776e222c2276697369626c65223a66616c73652c2276657264696374223a22706173736564222c22706f696e7473223a322e302c226d657373616765223a22227d2c7b226e616d65223a2266726f6d20612066696c65222c2276697369626c65223a66616c73652c2276657264696374223a22706173736564222c22706f696e7473223a312e302c226d657373616765223a22227d2c7b226e616d65223a226e6f742061206c697374222c2276697369626c65223a66616c73652c2276657264696374223a22706173736564222c22706f696e7473223a312e302c226d657373616765223a22227d5d2c22706c6f74223a7b227873223a5b2d322e302c2d312e302c302e302c312e302c322e305d2c226c6162656c73223a5b22646f75626c6564225d2c226578706563746564223a5b5b2d342e302c2d322e302c302e302c322e302c342e305d5d2c2272657475726e6564223a5b5b2d342e302c2d322e302c302e302c322e302c342e305d5d7d7d7d7d', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (2, 2, 9, 'score', 'lms 1', 'pending', '2199-01-01 00:00:00+00', 1, NULL, 0, 0, NULL, '', NULL, NULL, NULL, NULL, 1, 3, NULL, NULL, NULL);
INSERT INTO public.drafts VALUES (8, 13, '\x64656620736f6c7665287873293a0a20202020706173732020232068616c6620646f6e650a', '2027-01-02 16:21:24.469559+00');
INSERT INTO public.enrolments VALUES (1, 2, 2, 'instructor', NULL, false, NULL, NULL, NULL, NULL, false, NULL, '2027-01-02 16:21:20.200765+00', NULL);
INSERT INTO public.enrolments VALUES (2, 2, 3, 'assistant', NULL, false, NULL, NULL, NULL, NULL, false, NULL, '2027-01-02 16:21:20.684997+00', NULL);
INSERT INTO public.enrolments VALUES (4, 2, 5, 'student', 's-2', false, NULL, NULL, 'A', NULL, false, NULL, '2027-01-02 16:21:20.972121+00', NULL);
INSERT INTO public.enrolments VALUES (5, 2, 6, 'student', 's-3', false, NULL, NULL, 'A', NULL, false, NULL, '2027-01-02 16:21:20.986852+00', NULL);
INSERT INTO public.enrolments VALUES (3, 2, 8, 'student', 's-1', false, NULL, NULL, 'A', NULL, false, NULL, '2027-01-02 16:21:20.96184+00', NULL);
INSERT INTO public.enrolments VALUES (6, 2, 7, 'student', 's-4', false, NULL, NULL, 'A', NULL, false, NULL, '2027-01-02 16:21:20.996266+00', '2027-01-02 16:21:24.016259+00');
INSERT INTO public.enrolments VALUES (8, 2, 10, 'instructor', 'teacher-1', true, NULL, NULL, NULL, NULL, false, NULL, '2027-01-02 16:21:24.698727+00', NULL);
INSERT INTO public.enrolments VALUES (9, 2, 11, 'student', 'student-five', true, NULL, NULL, NULL, NULL, false, NULL, '2027-01-02 16:21:24.856005+00', NULL);
INSERT INTO public.exercise_drafts VALUES (2, 'line', 1, NULL, NULL, 0);
INSERT INTO public.exercise_drafts VALUES (2, 'double', 4, '\x87ad65786572636973652e746f6d6cc502d1666f726d6174203d20310a7469746c65203d2022446f75626c696e67220a0a5b636f6d706172655d0a616273203d2031652d390a72656c203d2031652d370a6f72646572203d20226578616374220a7479706573203d20226c6f6f7365220a0a5b6c696d6974735d0a6370755f7365636f6e6473203d20350a6d656d6f72795f6d6962203d203330300a0a5b666f726269645d0a6c6f6f7073203d2066616c73650a696d706f727473203d205b2273746174697374696373225d0a6e616d6573203d205b226e756d70792e6d756c7469706c79222c20222e646f74222c202240225d0a0a5b5b63617365735d5d0a6e616d65203d2022776f726b6564206578616d706c65220a63616c6c203d2022736f6c7665285b312c20322c20335d29220a72657475726e73203d20225b322c20342c20365d220a76697369626c65203d20747275650a0a5b5b63617365735d5d0a6e616d65203d2022647261776e220a676976656e203d20227873203d20726e672e696e74656765727328332c20313030302c2034292e746f6c69737428293b207370617265203d2037220a63616c6c203d2022736f6c766528787329220a726570656174203d20320a706f696e7473203d20320a68696e74203d2022547279206c6172676572206e756d626572732e220a636f6d70617265203d207b20616273203d20302e30312c206f72646572203d2022616e7922207d0a0a5b5b63617365735d5d0a6e616d65203d202266726f6d20612066696c65220a676976656e203d20227873203d206e702e6c6f61647478742827646174612f78732e637376272c2064656c696d697465723d272c2729220a63616c6c203d2022736f6c766528787329220a72657475726e73203d20227873202b207873220a0a5b5b63617365735d5d0a6e616d65203d20226e6f742061206c697374220a63616c6c203d2022736f6c7665284e6f6e6529220a726169736573203d2022547970654572726f72220aac73746174656d656e742e6d64c427412073746174656d656e742074686174206973206e6f74207075626c6973686564207965742e0aab736f6c7574696f6e2e7079c43b64656620736f6c7665287873293a0a2020202023205374657020310a2020202072657475726e205b78202b207820666f72207820696e2078735d0aaa737461727465722e7079c41d64656620736f6c7665287873293a0a2020202072657475726e2078730ab36d697374616b65732f737175617265732e7079c44f222222596f7520737175617265642065616368206e756d6265722e2222220a0a0a64656620736f6c7665287873293a0a2020202072657475726e205b78202a207820666f72207820696e2078735d0aab646174612f78732e637376c40c302e352c2d312e32352c380aab6c6573736f6e2e746f6d6cc5015f68696e7473203d205b2254616b65206f6e65206e756d62657220617420612074696d652e222c202241646420697420746f20697473656c662e225d0a7374657073203d205b224164642065616368206e756d62657220746f20697473656c662e225d0a70697466616c6c73203d205b226032202a2078736020726570656174732061206c6973742e225d0a0a5b676c6f73736172795d0a646f75626c65203d20225477696365206173206d7563682e220a0a5b5b7175697a5d5d0a7175657374696f6e203d20225768617420697320747769636520333f220a63686f69636573203d205b2236222c202239225d0a616e73776572203d202236220a6578706c616e6174696f6e203d202249742069732033202b20332e220a0a5b706c6f745d0a63616c6c203d2022736f6c766528787329220a78203d205b2d322c20325d0a706f696e7473203d20350a6c6162656c73203d205b22646f75626c6564225d0a', 'Doubling', 3);
INSERT INTO public.exercise_versions VALUES (8, 8, 'Sigmoid and ReLU activations', '2027-01-02 16:21:18.440558+00', 'a0977dd57759c6f7f63356cad17a1a92631c293ed1b45c5c92f4e7cafa3c8394', '\x8cad65786572636973652e746f6d6cc50577666f726d6174203d20310a7469746c65203d20225369676d6f696420616e642052654c552061637469766174696f6e73220a0a5b5b63617365735d5d0a6e616d65203d2022776f726b6564206578616d706c65220a63616c6c203d2022736f6c7665285b2d322c20302c20335d29220a72657475726e73203d20225b5b302e3131393230332c20305d2c205b302e352c20305d2c205b302e3935323537342c20335d5d220a76697369626c65203d20747275650a0a5b5b63617365735d5d0a6e616d65203d202265787472656d6573220a63616c6c203d2022736f6c7665285b302c202d313030302c20313030305d29220a72657475726e73203d20225b5b302e352c20305d2c205b302c20305d2c205b312c20313030305d5d220a76697369626c65203d20747275650a0a5b5b63617365735d5d0a6e616d65203d2022656d707479206c697374220a63616c6c203d2022736f6c7665285b5d29220a72657475726e73203d20225b5d220a76697369626c65203d20747275650a0a5b5b63617365735d5d0a6e616d65203d202276657279206e65676174697665220a63616c6c203d2022736f6c7665285b2d313030305d29220a68696e74203d2022486f77206c61726765206973206520746f2074686520706f776572206f6620313030303f204120666c6f617420656e6473206e65617220312e38653330382e220a0a5b5b63617365735d5d0a6e616d65203d20227665727920706f736974697665220a63616c6c203d2022736f6c7665285b313030305d29220a68696e74203d2022417272616e67652074686520666f726d756c6120736f207468617420746865206578706f6e656e74206973206e6576657220706f7369746976652e220a0a5b5b63617365735d5d0a6e616d65203d202266696e65207377656570220a676976656e203d20227873203d206e702e6c696e7370616365282d31352c2031352c20313231292e746f6c6973742829220a63616c6c203d2022736f6c766528787329220a68696e74203d20224661722066726f6d207a65726f20746865207369676d6f696420697320636c6f736520746f2030206f7220312c20627574206e6f7420657175616c2e20446f206e6f7420726f756e64206f7220637574206f6666206561726c792e220a0a5b5b63617365735d5d0a6e616d65203d2022756e736f7274656420616e64207265706561746564220a63616c6c203d2022736f6c7665285b322e352c202d312c20322e352c20302c202d372e32352c202d315d29220a68696e74203d202247697665206f6e65207061697220666f72206561636820696e7075742c20696e20746865206f72646572206f662074686520696e707574732e220a0a5b5b63617365735d5d0a6e616d65203d2022636c6f736520746f207a65726f220a63616c6c203d2022736f6c7665285b2d302e3030312c20302e3030312c202d302e32352c20302e32355d29220a68696e74203d2022496e70757473206e656564206e6f742062652077686f6c65206e756d626572732e220a0a5b5b63617365735d5d0a6e616d65203d202272616e646f6d20696e70757473220a676976656e203d20227873203d20726e672e6e6f726d616c28302c20342c203230292e746f6c6973742829220a63616c6c203d2022736f6c766528787329220a0a5b5b63617365735d5d0a6e616d65203d202272616e646f6d206c6172676520696e70757473220a676976656e203d20227873203d20726e672e756e69666f726d282d313030302c20313030302c203230292e746f6c6973742829220a63616c6c203d2022736f6c766528787329220a68696e74203d2022457665727920696e7075742066726f6d202d3130303020746f20313030302068617320746f20776f726b2c206e6f74206f6e6c79207468652074776f20656e64732e220aab6c6573736f6e2e746f6d6cc5098568696e7473203d205b0a20202253746172742077697468206f6e65206e756d6265722e2047657420697473207369676d6f696420616e64206974732052654c552072696768742c20616e64207468656e206c6f6f70206f76657220746865206c6973742e222c0a20202254686520666f726d756c61206661696c73207768656e20242d782420697320687567652e204d756c7469706c792069747320746f7020616e6420626f74746f6d2062792024655e78243a20666f7220776869636820696e7075747320697320746865206e657720666f726d20736166653f222c0a202022466f72206561636820696e7075742c206c6f6f6b20617420697473207369676e20616e64207573652077686963686576657220666f726d206f6620746865207369676d6f6964206b6565707320746865206578706f6e656e74206174206f722062656c6f7720302e20507574207468617420616e64207468652052654c5520696e206120706169722c20616e6420636f6c6c656374207468652070616972732e222c0a5d0a0a7374657073203d205b0a202022436f6d707574652024655e7b2d7c787c7d242e204974206c696573206265747765656e203020616e6420312c20736f2069742063616e6e6f74206f766572666c6f772e222c0a202027466f72202478205c67652030242074686174206e756d6265722069732024655e7b2d787d242c20616e642074686520646566696e6974696f6e206170706c696573206173206974207374616e64732e20466f72202478203c2030242069742069732024655e78242c20736f207573652074686520657175616c20666f726d2024655e78202f202831202b20655e7829242e272c0a2020224275696c64206f6e65207061697220666f72206561636820696e7075742c207769746820746865207369676d6f69642066697273742e20416e20656d707479206c697374206769766573206e6f2070616972732e222c0a5d0a0a70697466616c6c73203d205b0a2020226031202f202831202b206d6174682e657870282d782929602072616973657320604f766572666c6f774572726f7260206174202d313030302c20616e6420606d6174682e657870287829202f202831202b206d6174682e657870287829296020617420313030302e20456163682069732073616665206f6e206f6e652073696465206f6e6c792e222c0a202022606e702e6578706020646f6573206e6f742072616973653a206974207761726e7320616e642067697665732060696e66602e205468656e206031202f20696e666020697320302c2077686963682069732072696768742c206275742060696e66202f20696e666020697320606e616e602e222c0a20202254686520726573756c74206973206f6e65207061697220666f72206561636820696e7075742c206e6f742061206c697374206f66207369676d6f69647320616e642061206c697374206f662052654c55732e222c0a202022446f206e6f7420726f756e642e20546865206578616d706c6573206172652073686f7274656e6564206f6e6c7920746f206265206561737920746f20726561642e222c0a5d0a0a5b676c6f73736172795d0a6e6575726f6e203d20224120756e697420746861742074616b657320612077656967687465642073756d206f662069747320696e707574732c2061646473206120626961732c20616e64206170706c69657320616e2061637469766174696f6e2066756e6374696f6e2e220a2261637469766174696f6e2066756e6374696f6e22203d2022546865206e6f6e2d6c696e6561722066756e6374696f6e2074686174207475726e732061206e6575726f6e27732073756d20696e746f20697473206f75747075742e220a7369676d6f6964203d202254686520532d7368617065642066756e6374696f6e202431202f202831202b20655e7b2d787d29242c2077686963682072697365732066726f6d203020746f776172647320312e220a52654c55203d202754686520726563746966696564206c696e65617220756e69742c20245c6d617828302c207829242e270a6f766572666c6f77203d20274120726573756c7420746f6f206c6172676520666f72206120666c6f61742c2077686f7365206c696d69742069732061626f75742024312e38205c74696d65732031305e7b3330387d242c206f722024655e7b3730392e37387d242e270a0a5b5b7175697a5d5d0a7175657374696f6e203d2027245c7369676d61283229242069732061626f757420302e38382e205768617420697320245c7369676d61282d3229243f270a63686f69636573203d205b2241626f7574202d302e3838222c202241626f757420302e3132222c202241626f757420302e3838225d0a616e73776572203d202241626f757420302e3132220a6578706c616e6174696f6e203d20275468652063757276652069732073796d6d65747269632061626f75742074686520706f696e74202428302c20302e3529242c20736f20245c7369676d61282d7829203d2031202d205c7369676d61287829242e270a0a5b5b7175697a5d5d0a7175657374696f6e203d2022416e20696e7075742067726f77732066726f6d20313020746f2032302e205768696368206f7574707574206368616e676573206d6f72653f220a63686f69636573203d205b22546865207369676d6f6964222c20225468652052654c55222c202254686579206368616e676520657175616c6c79225d0a616e73776572203d20225468652052654c55220a6578706c616e6174696f6e203d20225468652052654c552072697365732062792031302e20546865207369676d6f696420697320616c72656164792061626f766520302e393939392c20616e642063616e6e6f74207061737320312e220a0a5b5b7175697a5d5d0a7175657374696f6e203d2022576861742063616e2074656e206c61796572732077697468206e6f2061637469766174696f6e2066756e6374696f6e20636f6d707574653f220a63686f69636573203d205b22416e79206375727665222c2022437572766573207769746820757020746f2074656e2062656e6473222c20224f6e6c792077686174206f6e652073756368206c617965722063616e225d0a616e73776572203d20224f6e6c792077686174206f6e652073756368206c617965722063616e220a6578706c616e6174696f6e203d2022412077656967687465642073756d206f662077656967687465642073756d7320697320616761696e20612077656967687465642073756d2e220a0a5b706c6f745d0a78203d205b2d362c20365d0a6c6162656c73203d205b227369676d6f6964222c202252654c55225d0aab736f6c7574696f6e2e7079c5016b696d706f7274206d6174680a0a0a646566207369676d6f69642878293a0a2020202023205374657020313a20616e206578706f6e656e742074686174206973206e6576657220706f7369746976652063616e6e6f74206f766572666c6f772e0a20202020736d616c6c203d206d6174682e657870282d616273287829290a2020202023205374657020323a207573652074686520666f726d207468617420737569747320746865207369676e206f6620782e0a2020202072657475726e2031202f202831202b20736d616c6c292069662078203e3d203020656c736520736d616c6c202f202831202b20736d616c6c290a0a0a64656620736f6c7665287873293a0a2020202023205374657020333a20706169722065616368207369676d6f69642077697468207468652052654c552e0a2020202072657475726e205b5b7369676d6f69642878292c206d617828302e302c20666c6f6174287829295d20666f72207820696e2078735d0aaa737461727465722e7079c48b64656620736f6c7665287873293a0a2020202022222252657475726e206f6e65205b7369676d6f69642c2072656c755d207061697220666f722065616368206e756d62657220696e2078732e2222220a202020207061697273203d205b5d0a202020202320596f757220636f646520676f657320686572652e0a2020202072657475726e2070616972730aac73746174656d656e742e6d64c5059e41206e6575726f6e206d756c7469706c6965732065616368206f662069747320696e707574732062792061207765696768742c2061646473207468656d2075702077697468206120626961732c20616e64207061737365732074686174206f6e65206e756d6265720a7468726f75676820616e202a61637469766174696f6e2066756e6374696f6e2a2e204865726520796f75207772697465207468652074776f2062657374206b6e6f776e2e0a0a232320486f7720697420776f726b730a0a546865202a2a7369676d6f69642a2a2073717565657a657320616e79206e756d62657220696e746f207468652072616e6765206265747765656e203020616e6420313a0a0a24245c7369676d61287829203d205c667261637b317d7b31202b20655e7b2d787d7d24240a0a546865202a2a52654c552a2a206b6565707320706f736974697665206e756d6265727320616e64207475726e7320746865206f746865727320696e746f20303a0a0a24245c6f70657261746f726e616d657b72656c757d287829203d205c6d617828302c20782924240a0a606060706c6f740a7469746c65203d20225369676d6f696420616e642052654c55220a78203d205b2d342c20345d0a79203d205b2d302e352c20335d0a637572766573203d205b0a20207b206c6162656c203d20227369676d6f6964222c2079203d202231202f202831202b20657870282d78292922207d2c0a20207b206c6162656c203d202252654c55222c2079203d20226d617828302c207829222c207374796c65203d202264617368656422207d2c0a5d0a6060600a0a2323204120776f726b6564206578616d706c650a0a54616b65202478203d202d32242e205468656e2024655e7b2d787d203d20655e32205c617070726f7820372e333839242c20736f0a0a24245c7369676d61282d3229205c617070726f78205c667261637b317d7b382e3338397d205c617070726f7820302e31313924240a0a54686520696e707574206973206e656761746976652c20736f206974732052654c5520697320302e20496e207468652073616d65207761793a0a0a7c20496e707574207c205369676d6f6964207c2052654c55207c0a7c2d2d3a7c2d2d3a7c2d2d3a7c0a7c202d32207c20302e313139323033207c2030207c0a7c2030207c20302e35207c2030207c0a7c2033207c20302e393532353734207c2033207c0a0a232320576879206974206d6174746572730a0a412077656967687465642073756d206f662077656967687465642073756d73206973206a75737420616e6f746865722077656967687465642073756d2e20576974686f75742061637469766174696f6e732c2061206e6574776f726b206f6620616e792064657074680a636f756c642064726177206f6e6c79207374726169676874206c696e657320616e6420666c617420706c616e65732e205468652052654c552069732074686520757375616c2077617920746f2061646420612062656e6420696e736964652061206e6574776f726b2c0a616e6420746865207369676d6f69642074686520757375616c2077617920746f207475726e206974732066696e616c2073636f726520696e746f20612070726f626162696c6974792e0a0a232320596f7572207461736b0a0a57726974652060736f6c766528787329602e2049742074616b65732061206c697374206f6620696e747320616e6420666c6f6174732066726f6d202d3130303020746f20313030302c207768696368206d617920626520656d7074792c20616e642072657475726e730a6f6e6520605b7369676d6f69642c2072656c755d60207061697220666f7220656163682c20696e207468652073616d65206f726465722e0a0a54616b6520636172652061742074686520656e6473206f6620746861742072616e67653a2024655e7b313030307d2420697320746f6f206c6172676520666f72206120666c6f61742e0ab56d697374616b65732f6e616e2d61626f76652e7079c50126222222466f722061207665727920706f736974697665207820796f7572207369676d6f6964206973204e614e2e20412073746570206f766572666c6f777320746f20696e66696e6974792c20616e642061726974686d6574696320737563682061730a696e66696e697479206469766964656420627920696e66696e69747920686173206e6f2076616c75652e20466f722074686f736520696e707574732c206b65657020746865206578706f6e656e74206e656761746976652e2222220a0a696d706f7274206e756d7079206173206e700a0a0a64656620736f6c7665287873293a0a2020202072657475726e205b5b6e702e657870287829202f202831202b206e702e657870287829292c206d617828302c2078295d20666f72207820696e2078735d0abb6d697374616b65732f6f766572666c6f77732d61626f76652e7079c4fe222222466f722061207665727920706f73697469766520782c20612073746570206f6620796f75722063616c63756c6174696f6e20697320746f6f206c6172676520666f72206120666c6f61742e20466f722074686f736520696e707574732c20726577726974650a746865207369676d6f696420736f207468617420746865206578706f6e656e74206973206e656761746976652e2222220a0a696d706f7274206d6174680a0a0a64656620736f6c7665287873293a0a2020202072657475726e205b5b6d6174682e657870287829202f202831202b206d6174682e657870287829292c206d617828302c2078295d20666f72207820696e2078735d0abb6d697374616b65732f6f766572666c6f77732d62656c6f772e7079c4f5222222466f7220612076657279206e6567617469766520782c20612073746570206f6620796f75722063616c63756c6174696f6e20697320746f6f206c6172676520666f72206120666c6f61742e20466f722074686f736520696e707574732c20726577726974650a746865207369676d6f696420736f207468617420746865206578706f6e656e74206973206e656761746976652e2222220a0a696d706f7274206d6174680a0a0a64656620736f6c7665287873293a0a2020202072657475726e205b5b31202f202831202b206d6174682e657870282d7829292c206d617828302c2078295d20666f72207820696e2078735d0ab86d697374616b65732f706169722d737761707065642e7079c4bc222222596f7572206e756d62657273206172652072696768742c2062757420656163682070616972206973207468652077726f6e672077617920726f756e642e20546865207369676d6f696420636f6d65732066697273742e2222220a0a696d706f7274206d6174680a0a0a64656620736f6c7665287873293a0a2020202072657475726e205b5b6d617828302c2078292c202831202b206d6174682e74616e682878202f20322929202f20325d20666f72207820696e2078735d0ad9226d697374616b65732f7369676e2d6f662d6578706f6e656e742d6e756d70792e7079c4db222222596f7572207369676d6f69642066616c6c7320617320782067726f77732c20616e642069742073686f756c6420726973652e20436865636b20746865207369676e206f6620746865206578706f6e656e743a2074686520666f726d756c6120686173206520746f0a74686520706f776572202d782e2222220a0a696d706f7274206e756d7079206173206e700a0a0a64656620736f6c7665287873293a0a2020202072657475726e205b5b31202f202831202b206e702e657870287829292c206d617828302c2078295d20666f72207820696e2078735d0abc6d697374616b65732f7369676e2d6f662d6578706f6e656e742e7079c4d6222222596f7572207369676d6f69642066616c6c7320617320782067726f77732c20616e642069742073686f756c6420726973652e20436865636b20746865207369676e206f6620746865206578706f6e656e743a2074686520666f726d756c6120686173206520746f0a74686520706f776572202d782e2222220a0a696d706f7274206d6174680a0a0a64656620736f6c7665287873293a0a2020202072657475726e205b5b31202f202831202b206d6174682e657870287829292c206d617828302c2078295d20666f72207820696e2078735d0ab56d697374616b65732f74776f2d6c697374732e7079c4d6222222596f752072657475726e2061206c697374206f66207369676d6f69647320616e642061206c697374206f662052654c55732e2052657475726e206f6e65205b7369676d6f69642c2072656c755d207061697220666f72206561636820696e7075742e2222220a0a696d706f7274206d6174680a0a0a64656620736f6c7665287873293a0a2020202072657475726e205b5b2831202b206d6174682e74616e682878202f20322929202f203220666f72207820696e2078735d2c205b6d617828302c20782920666f72207820696e2078735d5d0a', '\x8ca6666f726d617401a57469746c65bc5369676d6f696420616e642052654c552061637469766174696f6e73a973746174656d656e74da059e41206e6575726f6e206d756c7469706c6965732065616368206f662069747320696e707574732062792061207765696768742c2061646473207468656d2075702077697468206120626961732c20616e64207061737365732074686174206f6e65206e756d6265720a7468726f75676820616e202a61637469766174696f6e2066756e6374696f6e2a2e204865726520796f75207772697465207468652074776f2062657374206b6e6f776e2e0a0a232320486f7720697420776f726b730a0a546865202a2a7369676d6f69642a2a2073717565657a657320616e79206e756d62657220696e746f207468652072616e6765206265747765656e203020616e6420313a0a0a24245c7369676d61287829203d205c667261637b317d7b31202b20655e7b2d787d7d24240a0a546865202a2a52654c552a2a206b6565707320706f736974697665206e756d6265727320616e64207475726e7320746865206f746865727320696e746f20303a0a0a24245c6f70657261746f726e616d657b72656c757d287829203d205c6d617828302c20782924240a0a606060706c6f740a7469746c65203d20225369676d6f696420616e642052654c55220a78203d205b2d342c20345d0a79203d205b2d302e352c20335d0a637572766573203d205b0a20207b206c6162656c203d20227369676d6f6964222c2079203d202231202f202831202b20657870282d78292922207d2c0a20207b206c6162656c203d202252654c55222c2079203d20226d617828302c207829222c207374796c65203d202264617368656422207d2c0a5d0a6060600a0a2323204120776f726b6564206578616d706c650a0a54616b65202478203d202d32242e205468656e2024655e7b2d787d203d20655e32205c617070726f7820372e333839242c20736f0a0a24245c7369676d61282d3229205c617070726f78205c667261637b317d7b382e3338397d205c617070726f7820302e31313924240a0a54686520696e707574206973206e656761746976652c20736f206974732052654c5520697320302e20496e207468652073616d65207761793a0a0a7c20496e707574207c205369676d6f6964207c2052654c55207c0a7c2d2d3a7c2d2d3a7c2d2d3a7c0a7c202d32207c20302e313139323033207c2030207c0a7c2030207c20302e35207c2030207c0a7c2033207c20302e393532353734207c2033207c0a0a232320576879206974206d6174746572730a0a412077656967687465642073756d206f662077656967687465642073756d73206973206a75737420616e6f746865722077656967687465642073756d2e20576974686f75742061637469766174696f6e732c2061206e6574776f726b206f6620616e792064657074680a636f756c642064726177206f6e6c79207374726169676874206c696e657320616e6420666c617420706c616e65732e205468652052654c552069732074686520757375616c2077617920746f2061646420612062656e6420696e736964652061206e6574776f726b2c0a616e6420746865207369676d6f69642074686520757375616c2077617920746f207475726e206974732066696e616c2073636f726520696e746f20612070726f626162696c6974792e0a0a232320596f7572207461736b0a0a57726974652060736f6c766528787329602e2049742074616b65732061206c697374206f6620696e747320616e6420666c6f6174732066726f6d202d3130303020746f20313030302c207768696368206d617920626520656d7074792c20616e642072657475726e730a6f6e6520605b7369676d6f69642c2072656c755d60207061697220666f7220656163682c20696e207468652073616d65206f726465722e0a0a54616b6520636172652061742074686520656e6473206f6620746861742072616e67653a2024655e7b313030307d2420697320746f6f206c6172676520666f72206120666c6f61742e0aa773746172746572d98b64656620736f6c7665287873293a0a2020202022222252657475726e206f6e65205b7369676d6f69642c2072656c755d207061697220666f722065616368206e756d62657220696e2078732e2222220a202020207061697273203d205b5d0a202020202320596f757220636f646520676f657320686572652e0a2020202072657475726e2070616972730aa56e616d657391a5736f6c7665a66c696d69747382ab6370755f7365636f6e647301aa6d656d6f72795f6d6962cd0100a563617365739a88a46e616d65ae776f726b6564206578616d706c65a463616c6cb1736f6c7665285b2d322c20302c20335d29a564726177739183a6696e70757473c40180a87769746868656c64c40180a86578706563746564c4229392cb3fbe84167a95c8540092cb3fe00000000000000092cb3fee7b7c7820a30e03a6726169736573c0a776697369626c65c3a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3eb0c6f7a0b5ed8da372656ccb3eb0c6f7a0b5ed8da56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65a865787472656d6573a463616c6cb7736f6c7665285b302c202d313030302c20313030305d29a564726177739183a6696e70757473c40180a87769746868656c64c40180a86578706563746564c4149392cb3fe0000000000000009200009201cd03e8a6726169736573c0a776697369626c65c3a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3eb0c6f7a0b5ed8da372656ccb3eb0c6f7a0b5ed8da56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65aa656d707479206c697374a463616c6ca9736f6c7665285b5d29a564726177739183a6696e70757473c40180a87769746868656c64c40180a86578706563746564c40190a6726169736573c0a776697369626c65c3a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3eb0c6f7a0b5ed8da372656ccb3eb0c6f7a0b5ed8da56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65ad76657279206e65676174697665a463616c6cae736f6c7665285b2d313030305d29a564726177739183a6696e70757473c40180a87769746868656c64c40180a86578706563746564c4149192cb0000000000000000cb0000000000000000a6726169736573c0a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74d93f486f77206c61726765206973206520746f2074686520706f776572206f6620313030303f204120666c6f617420656e6473206e65617220312e38653330382ea7636f6d7061726584a3616273cb3eb0c6f7a0b5ed8da372656ccb3eb0c6f7a0b5ed8da56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65ad7665727920706f736974697665a463616c6cad736f6c7665285b313030305d29a564726177739183a6696e70757473c40180a87769746868656c64c40180a86578706563746564c4149192cb3ff0000000000000cb408f400000000000a6726169736573c0a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74d93b417272616e67652074686520666f726d756c6120736f207468617420746865206578706f6e656e74206973206e6576657220706f7369746976652ea7636f6d7061726584a3616273cb3eb0c6f7a0b5ed8da372656ccb3eb0c6f7a0b5ed8da56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65aa66696e65207377656570a463616c6ca9736f6c766528787329a564726177739183a6696e70757473c5044881a27873dc0079cbc02e000000000000cbc02d800000000000cbc02d000000000000cbc02c800000000000cbc02c000000000000cbc02b800000000000cbc02b000000000000cbc02a800000000000cbc02a000000000000cbc029800000000000cbc029000000000000cbc028800000000000cbc028000000000000cbc027800000000000cbc027000000000000cbc026800000000000cbc026000000000000cbc025800000000000cbc025000000000000cbc024800000000000cbc024000000000000cbc023800000000000cbc023000000000000cbc022800000000000cbc022000000000000cbc021800000000000cbc021000000000000cbc020800000000000cbc020000000000000cbc01f000000000000cbc01e000000000000cbc01d000000000000cbc01c000000000000cbc01b000000000000cbc01a000000000000cbc019000000000000cbc018000000000000cbc017000000000000cbc016000000000000cbc015000000000000cbc014000000000000cbc013000000000000cbc012000000000000cbc011000000000000cbc010000000000000cbc00e000000000000cbc00c000000000000cbc00a000000000000cbc008000000000000cbc006000000000000cbc004000000000000cbc002000000000000cbc000000000000000cbbffc000000000000cbbff8000000000000cbbff4000000000000cbbff0000000000000cbbfe8000000000000cbbfe0000000000000cbbfd0000000000000cb0000000000000000cb3fd0000000000000cb3fe0000000000000cb3fe8000000000000cb3ff0000000000000cb3ff4000000000000cb3ff8000000000000cb3ffc000000000000cb4000000000000000cb4002000000000000cb4004000000000000cb4006000000000000cb4008000000000000cb400a000000000000cb400c000000000000cb400e000000000000cb4010000000000000cb4011000000000000cb4012000000000000cb4013000000000000cb4014000000000000cb4015000000000000cb4016000000000000cb4017000000000000cb4018000000000000cb4019000000000000cb401a000000000000cb401b000000000000cb401c000000000000cb401d000000000000cb401e000000000000cb401f000000000000cb4020000000000000cb4020800000000000cb4021000000000000cb4021800000000000cb4022000000000000cb4022800000000000cb4023000000000000cb4023800000000000cb4024000000000000cb4024800000000000cb4025000000000000cb4025800000000000cb4026000000000000cb4026800000000000cb4027000000000000cb4027800000000000cb4028000000000000cb4028800000000000cb4029000000000000cb4029800000000000cb402a000000000000cb402a800000000000cb402b000000000000cb402b800000000000cb402c000000000000cb402c800000000000cb402d000000000000cb402d800000000000cb402e000000000000a87769746868656c64c40180a86578706563746564c508fedc007992cb3e94875c38cc6b4acb000000000000000092cb3e9a5c03fa4a2bf7cb000000000000000092cb3ea0ec4fadf485cdcb000000000000000092cb3ea5bacc057c3fbacb000000000000000092cb3eabe6c578712971cb000000000000000092cb3eb1e9bfb87ac58bcb000000000000000092cb3eb7003763df2258cb000000000000000092cb3ebd889dd4fa7454cb000000000000000092cb3ec2f6026c8e333bcb000000000000000092cb3ec858aae338e081cb000000000000000092cb3ecf42e59cdcdad4cb000000000000000092cb3ed411f4c2607a9fcb000000000000000092cb3ed9c541dac42246cb000000000000000092cb3ee08b83fe574842cb000000000000000092cb3ee53e7f5bed75e7cb000000000000000092cb3eeb47261fc59032cb000000000000000092cb3ef18340f85ba390cb000000000000000092cb3ef67c95a2556857cb000000000000000092cb3efcdf8e48f306f6cb000000000000000092cb3f02896f8670de66cb000000000000000092cb3f07cd32e41dd960cb000000000000000092cb3f0e8fb8a3233ab4cb000000000000000092cb3f139ed865c5b813cb000000000000000092cb3f193152ed323578cb000000000000000092cb3f202c6f5633e446cb000000000000000092cb3f24c43cc2540409cb000000000000000092cb3f2aa9e06f8cd117cb000000000000000092cb3f311e0be0e88435cb000000000000000092cb3f35fa3dd7d2f7a7cb000000000000000092cb3f3c378c9556743acb000000000000000092cb3f421d0b15711bf3cb000000000000000092cb3f47412593d98a3ecb000000000000000092cb3f4dda738adf1189cb000000000000000092cb3f53294815ced7f2cb000000000000000092cb3f58986a2cac5fa9cb000000000000000092cb3f5f914f977dedbfcb000000000000000092cb3f64417772fa8010cb000000000000000092cb3f69fd992191da21cb000000000000000092cb3f70abd946147066cb000000000000000092cb3f7561b2d22850c0cb000000000000000092cb3f7b69f67d638f8fcb000000000000000092cb3f8191129aaba495cb000000000000000092cb3f8680527a405c3bcb000000000000000092cb3f8ccd6411b606f9cb000000000000000092cb3f926afa1e43c2c2cb000000000000000092cb3f978761313f2259cb000000000000000092cb3f9e040681ccad93cb000000000000000092cb3fa31c8280cf1c3ecb000000000000000092cb3fa848343c905446cb000000000000000092cb3faec3ad6ad8dc42cb000000000000000092cb3fb36b7112534848cb000000000000000092cb3fb868d2916eca5ccb000000000000000092cb3fbe84152bac31aecb000000000000000092cb3fc2f335e8e7bfd7cb000000000000000092cb3fc759b8355a1bafcb000000000000000092cb3fcc81702a88e0d5cb000000000000000092cb3fd136561454ba86cb000000000000000092cb3fd4885610b9b827cb000000000000000092cb3fd829a0565978dfcb000000000000000092cb3fdc054cda8768f9cb000000000000000092cb3fe0000000000000cb000000000000000092cb3fe1fd5992bc4b83cb3fd000000000000092cb3fe3eb2fd4d34391cb3fe000000000000092cb3fe5bbd4f7a323eccb3fe800000000000092cb3fe764d4f5d5a2bdcb3ff000000000000092cb3fe8dfa3f55dc7cacb3ff400000000000092cb3fea2991f2a97914cb3ff800000000000092cb3feb433285c6100bcb3ffc00000000000092cb3fec2f7d5a8a79c9cb400000000000000092cb3fecf2e5add226b5cb400200000000000092cb3fed9291ddb596f8cb400400000000000092cb3fee13c52952723ccb400600000000000092cb3fee7b7cbc36fabdcb400800000000000092cb3feece37d7f30e3dcb400a00000000000092cb3fef0fdfcbf19a93cb400c00000000000092cb3fef43c4f67606edcb400e00000000000092cb3fef6ca82f0de1eacb401000000000000092cb3fef8cca6fb927e3cb401100000000000092cb3fefa5feb616fe8fcb401200000000000092cb3fefb9bbb595516ecb401300000000000092cb3fefc92c130538e2cb401400000000000092cb3fefd53c9a5baf5fcb401500000000000092cb3fefdea84d73d720cb401600000000000092cb3fefe60266de6e26cb401700000000000092cb3fefebbe888d0581cb401800000000000092cb3feff03758344109cb401900000000000092cb3feff3b3cae9a9d0cb401a00000000000092cb3feff66b5bf51894cb401b00000000000092cb3feff889631d483ccb401c00000000000092cb3feffa2fb69b099ecb401d00000000000092cb3feffb78bd3aa3b9cb401e00000000000092cb3feffc790e6d5532cb401f00000000000092cb3feffd40b84505a2cb402000000000000092cb3feffddc3e83e2f0cb402080000000000092cb3feffe5561f90733cb402100000000000092cb3feffeb3bc33dac0cb402180000000000092cb3feffefd390a9cc1cb402200000000000092cb3fefff367568966ecb402280000000000092cb3fefff63093cd1d3cb402300000000000092cb3fefff85c11d7373cb402380000000000092cb3fefffa0cb346f89cb402400000000000092cb3fefffb5da41e63ccb402480000000000092cb3fefffc640e36e19cb402500000000000092cb3fefffd306d4bb56cb402580000000000092cb3fefffdcf97e0f4acb402600000000000092cb3fefffe4b8d9e03acb402680000000000092cb3fefffeac180a413cb402700000000000092cb3fefffef747c01a9cb402780000000000092cb3feffff31d5f129ecb402800000000000092cb3feffff5f7059ed0cb402880000000000092cb3feffff82f4698c9cb402900000000000092cb3feffff9e9d54732cb402980000000000092cb3feffffb427f64dccb402a00000000000092cb3feffffc4eec4562cb402a80000000000092cb3feffffd1ff91383cb402b00000000000092cb3feffffdc2c808f0cb402b80000000000092cb3feffffe4193a878cb402c00000000000092cb3feffffea4533fa7cb402c80000000000092cb3feffffef13b0521cb402d00000000000092cb3fefffff2d1fe02ecb402d80000000000092cb3fefffff5bc51e39cb402e000000000000a6726169736573c0a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74d95b4661722066726f6d207a65726f20746865207369676d6f696420697320636c6f736520746f2030206f7220312c20627574206e6f7420657175616c2e20446f206e6f7420726f756e64206f7220637574206f6666206561726c792ea7636f6d7061726584a3616273cb3eb0c6f7a0b5ed8da372656ccb3eb0c6f7a0b5ed8da56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65b5756e736f7274656420616e64207265706561746564a463616c6cd923736f6c7665285b322e352c202d312c20322e352c20302c202d372e32352c202d315d29a564726177739183a6696e70757473c40180a87769746868656c64c40180a86578706563746564c4739692cb3fed9291ddb596f8cb400400000000000092cb3fd136561454ba86cb000000000000000092cb3fed9291ddb596f8cb400400000000000092cb3fe0000000000000cb000000000000000092cb3f47412593d98a3ecb000000000000000092cb3fd136561454ba86cb0000000000000000a6726169736573c0a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74d93947697665206f6e65207061697220666f72206561636820696e7075742c20696e20746865206f72646572206f662074686520696e707574732ea7636f6d7061726584a3616273cb3eb0c6f7a0b5ed8da372656ccb3eb0c6f7a0b5ed8da56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65ad636c6f736520746f207a65726fa463616c6cd923736f6c7665285b2d302e3030312c20302e3030312c202d302e32352c20302e32355d29a564726177739183a6696e70757473c40180a87769746868656c64c40180a86578706563746564c44d9492cb3fdffbe76c90fd9acb000000000000000092cb3fe0020c49b78133cb3f50624dd2f1a9fc92cb3fdc054cda8768f9cb000000000000000092cb3fe1fd5992bc4b83cb3fd0000000000000a6726169736573c0a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74d921496e70757473206e656564206e6f742062652077686f6c65206e756d626572732ea7636f6d7061726584a3616273cb3eb0c6f7a0b5ed8da372656ccb3eb0c6f7a0b5ed8da56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65ad72616e646f6d20696e70757473a463616c6ca9736f6c766528787329a564726177739183a6696e70757473c4bb81a27873dc0014cb402206207a17fc91cb400ed5de5d8bca6fcbc00ce6a3fffdf267cbc021d3f61f987022cbc013ea5bc8ea6a9dcbc00a98316d70a8c9cbc0109eb5d991e24fcbc0056c180c903b32cb3ff00572df7beb3ecbbffe0e9bdfc4be9bcb4007dc4465574d1bcbc00b8f54e97da5c8cbc01072cb91ad22ddcbc00979554191bc9bcb3ffb08d45ce1f8d9cb4000ad1c287b1fbecb4007c2d921ae6bd1cbbfe473e3bc38d9c1cbc0143e594dc4a21ecb40098ece40f36186a87769746868656c64c40180a86578706563746564c5017fdc001492cb3fefff004cf79a3ccb402206207a17fc9192cb3fef560c13ba5150cb400ed5de5d8bca6f92cb3f9ae71e940e8631cb000000000000000092cb3f21a047b7cc8042cb000000000000000092cb3f7bfed608be1effcb000000000000000092cb3fa1ca49d1fa80c5cb000000000000000092cb3f8fa0f10117c04bcb000000000000000092cb3fb075c99a47a8a6cb000000000000000092cb3fe766f949fd3ecacb3ff00572df7beb3e92cb3fc0f78432cbf8cdcb000000000000000092cb3fee74fa9692f43bcb4007dc4465574d1b92cb3f9fa92927c3e906cb000000000000000092cb3f907f0310901083cb000000000000000092cb3fa45bcf275e03c3cb000000000000000092cb3feb0383675c5730cb3ffb08d45ce1f8d992cb3fec75e23ad36bfdcb4000ad1c287b1fbe92cb3fee704942858854cb4007c2d921ae6bd192cb3fd61bae1b25c806cb000000000000000092cb3f79ce044e4a6a9fcb000000000000000092cb3feebd868e4c78becb40098ece40f36186a6726169736573c0a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3eb0c6f7a0b5ed8da372656ccb3eb0c6f7a0b5ed8da56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65b372616e646f6d206c6172676520696e70757473a463616c6ca9736f6c766528787329a564726177739183a6696e70757473c4bb81a27873dc0014cb407d7001e6cb47c0cbc085892c33f31c7ecbc07591789643f5decb408e5e3e4a8de822cb405e3a59d6a3baf0cbc083a73298083b08cbc08598bf88580ecccb4089faeb94c8867acb4072ae79ff0ff050cbc053eceb79947a70cbc07e52d2b0098902cbc075460b835424e2cbc07fe731af9fae85cb40461e37f86966e0cbc0828e29db4a8024cbc0833ad37a922b72cbc08a58ef6b1da768cbc0829d8ab7e9725acbc055945ada718d90cb408b402f70a5c530a87769746868656c64c40180a86578706563746564c5017fdc001492cb3ff0000000000000cb407d7001e6cb47c092cb01cb50bcc090b115cb000000000000000092cb20d199ce26bcd739cb000000000000000092cb3ff0000000000000cb408e5e3e4a8de82292cb3ff0000000000000cb405e3a59d6a3baf092cb0739cdcaad34fe75cb000000000000000092cb019f2f7cbb244496cb000000000000000092cb3ff0000000000000cb4089faeb94c8867a92cb3ff0000000000000cb4072ae79ff0ff05092cb38c029630b78ce17cb000000000000000092cb14306e5e8799d200cb000000000000000092cb213eaac7c3817e70cb000000000000000092cb11e7dd8bf5121312cb000000000000000092cb3ff0000000000000cb40461e37f86966e092cb0a64aeb3e4c2d60bcb000000000000000092cb0872cd9aa5f82287cb000000000000000092cb0000000000000000cb000000000000000092cb0a3833ae8d598dc3cb000000000000000092cb382626fcb96937bdcb000000000000000092cb3ff0000000000000cb408b402f70a5c530a6726169736573c0a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74d942457665727920696e7075742066726f6d202d3130303020746f20313030302068617320746f20776f726b2c206e6f74206f6e6c79207468652074776f20656e64732ea7636f6d7061726584a3616273cb3eb0c6f7a0b5ed8da372656ccb3eb0c6f7a0b5ed8da56f72646572a56578616374a57479706573a56c6f6f7365a7636865636b6572c0a86d697374616b65739783a46e616d65a96e616e2d61626f7665a6616476696365d9b8466f722061207665727920706f736974697665207820796f7572207369676d6f6964206973204e614e2e20412073746570206f766572666c6f777320746f20696e66696e6974792c20616e642061726974686d65746963207375636820617320696e66696e697479206469766964656420627920696e66696e69747920686173206e6f2076616c75652e20466f722074686f736520696e707574732c206b65657020746865206578706f6e656e74206e656761746976652ea86661696c757265739ac084a46472617700a776657264696374a577726f6e67a576616c7565c4249392cb3fe00000000000000092cb00000000000000000092cbfff8000000000000cd03e8a9657863657074696f6ec0c0c084a46472617700a776657264696374a577726f6e67a576616c7565c40e9192cbfff8000000000000cd03e8a9657863657074696f6ec0c0c0c0c084a46472617700a776657264696374a577726f6e67a576616c7565c50117dc001492cb3ff0000000000000cb407d7001e6cb47c092cb01cb50bcc090b1150092cb20d199ce26bcd7390092cbfff8000000000000cb408e5e3e4a8de82292cb3ff0000000000000cb405e3a59d6a3baf092cb0739cdcaad34fe750092cb019f2f7cbb2444960092cbfff8000000000000cb4089faeb94c8867a92cb3ff0000000000000cb4072ae79ff0ff05092cb38c029630b78ce170092cb14306e5e8799d2000092cb213eaac7c3817e700092cb11e7dd8bf51213120092cb3ff0000000000000cb40461e37f86966e092cb0a64aeb3e4c2d60b0092cb0872cd9aa5f822870092cb00000000000000000092cb0a3833ae8d598dc30092cb382626fcb96937bd0092cbfff8000000000000cb408b402f70a5c530a9657863657074696f6ec083a46e616d65af6f766572666c6f77732d61626f7665a6616476696365d993466f722061207665727920706f73697469766520782c20612073746570206f6620796f75722063616c63756c6174696f6e20697320746f6f206c6172676520666f72206120666c6f61742e20466f722074686f736520696e707574732c207265777269746520746865207369676d6f696420736f207468617420746865206578706f6e656e74206973206e656761746976652ea86661696c757265739ac084a46472617700a776657264696374a56572726f72a576616c7565c0a9657863657074696f6eae4f766572666c6f774572726f723ac0c084a46472617700a776657264696374a56572726f72a576616c7565c0a9657863657074696f6eae4f766572666c6f774572726f723ac0c0c0c084a46472617700a776657264696374a56572726f72a576616c7565c0a9657863657074696f6eae4f766572666c6f774572726f723a83a46e616d65af6f766572666c6f77732d62656c6f77a6616476696365d993466f7220612076657279206e6567617469766520782c20612073746570206f6620796f75722063616c63756c6174696f6e20697320746f6f206c6172676520666f72206120666c6f61742e20466f722074686f736520696e707574732c207265777269746520746865207369676d6f696420736f207468617420746865206578706f6e656e74206973206e656761746976652ea86661696c757265739ac084a46472617700a776657264696374a56572726f72a576616c7565c0a9657863657074696f6eae4f766572666c6f774572726f723ac084a46472617700a776657264696374a56572726f72a576616c7565c0a9657863657074696f6eae4f766572666c6f774572726f723ac0c0c0c0c084a46472617700a776657264696374a56572726f72a576616c7565c0a9657863657074696f6eae4f766572666c6f774572726f723a83a46e616d65ac706169722d73776170706564a6616476696365d956596f7572206e756d62657273206172652072696768742c2062757420656163682070616972206973207468652077726f6e672077617920726f756e642e20546865207369676d6f696420636f6d65732066697273742ea86661696c757265739a84a46472617700a776657264696374a577726f6e67a576616c7565c422939200cb3fbe84152bac31b09200cb3fe00000000000009203cb3fee7b7cbc36fabca9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c424939200cb3fe00000000000009200cb000000000000000092cd03e8cb3ff0000000000000a9657863657074696f6ec0c0c084a46472617700a776657264696374a577726f6e67a576616c7565c40e9192cd03e8cb3ff0000000000000a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c50716dc00799200cb3e94875c38d000009200cb3e9a5c03fa5000009200cb3ea0ec4fadf800009200cb3ea5bacc058000009200cb3eabe6c5787000009200cb3eb1e9bfb87c00009200cb3eb7003763e000009200cb3ebd889dd4fc00009200cb3ec2f6026c8e00009200cb3ec858aae33800009200cb3ecf42e59cdc00009200cb3ed411f4c26000009200cb3ed9c541dac400009200cb3ee08b83fe5780009200cb3ee53e7f5bed80009200cb3eeb47261fc580009200cb3ef18340f85bc0009200cb3ef67c95a25580009200cb3efcdf8e48f300009200cb3f02896f8670e0009200cb3f07cd32e41de0009200cb3f0e8fb8a32340009200cb3f139ed865c5c0009200cb3f193152ed3230009200cb3f202c6f5633e8009200cb3f24c43cc25408009200cb3f2aa9e06f8cd0009200cb3f311e0be0e884009200cb3f35fa3dd7d2f8009200cb3f3c378c955674009200cb3f421d0b15711c009200cb3f47412593d98a009200cb3f4dda738adf12009200cb3f53294815ced8009200cb3f58986a2cac60009200cb3f5f914f977dee009200cb3f64417772fa80009200cb3f69fd992191da009200cb3f70abd9461470809200cb3f7561b2d22850c09200cb3f7b69f67d638f809200cb3f8191129aaba4a09200cb3f8680527a405c409200cb3f8ccd6411b607009200cb3f926afa1e43c2c09200cb3f978761313f22609200cb3f9e040681ccad909200cb3fa31c8280cf1c409200cb3fa848343c9054489200cb3faec3ad6ad8dc409200cb3fb36b71125348489200cb3fb868d2916eca5c9200cb3fbe84152bac31b09200cb3fc2f335e8e7bfd49200cb3fc759b8355a1bb09200cb3fcc81702a88e0d69200cb3fd136561454ba869200cb3fd4885610b9b8289200cb3fd829a0565978de9200cb3fdc054cda8768fa9200cb3fe000000000000092cb3fd0000000000000cb3fe1fd5992bc4b8392cb3fe0000000000000cb3fe3eb2fd4d3439192cb3fe8000000000000cb3fe5bbd4f7a323ec92cb3ff0000000000000cb3fe764d4f5d5a2bd92cb3ff4000000000000cb3fe8dfa3f55dc7ca92cb3ff8000000000000cb3fea2991f2a9791492cb3ffc000000000000cb3feb433285c6100b92cb4000000000000000cb3fec2f7d5a8a79ca92cb4002000000000000cb3fecf2e5add226b492cb4004000000000000cb3fed9291ddb596f792cb4006000000000000cb3fee13c52952723c92cb4008000000000000cb3fee7b7cbc36fabc92cb400a000000000000cb3feece37d7f30e3c92cb400c000000000000cb3fef0fdfcbf19a9492cb400e000000000000cb3fef43c4f67606ed92cb4010000000000000cb3fef6ca82f0de1ea92cb4011000000000000cb3fef8cca6fb927e492cb4012000000000000cb3fefa5feb616fe8f92cb4013000000000000cb3fefb9bbb595516e92cb4014000000000000cb3fefc92c130538e192cb4015000000000000cb3fefd53c9a5baf5e92cb4016000000000000cb3fefdea84d73d71f92cb4017000000000000cb3fefe60266de6e2692cb4018000000000000cb3fefebbe888d058092cb4019000000000000cb3feff0375834410992cb401a000000000000cb3feff3b3cae9a9d092cb401b000000000000cb3feff66b5bf5189492cb401c000000000000cb3feff889631d483c92cb401d000000000000cb3feffa2fb69b099e92cb401e000000000000cb3feffb78bd3aa3b992cb401f000000000000cb3feffc790e6d553292cb4020000000000000cb3feffd40b84505a192cb4020800000000000cb3feffddc3e83e2f092cb4021000000000000cb3feffe5561f9073392cb4021800000000000cb3feffeb3bc33dac092cb4022000000000000cb3feffefd390a9cc292cb4022800000000000cb3fefff367568966e92cb4023000000000000cb3fefff63093cd1d292cb4023800000000000cb3fefff85c11d737392cb4024000000000000cb3fefffa0cb346f8892cb4024800000000000cb3fefffb5da41e63c92cb4025000000000000cb3fefffc640e36e1a92cb4025800000000000cb3fefffd306d4bb5592cb4026000000000000cb3fefffdcf97e0f4892cb4026800000000000cb3fefffe4b8d9e03a92cb4027000000000000cb3fefffeac180a41292cb4027800000000000cb3fefffef747c01a892cb4028000000000000cb3feffff31d5f129e92cb4028800000000000cb3feffff5f7059ed092cb4029000000000000cb3feffff82f4698c992cb4029800000000000cb3feffff9e9d5473292cb402a000000000000cb3feffffb427f64dc92cb402a800000000000cb3feffffc4eec456092cb402b000000000000cb3feffffd1ff9138492cb402b800000000000cb3feffffdc2c808f092cb402c000000000000cb3feffffe4193a87992cb402c800000000000cb3feffffea4533fa892cb402d000000000000cb3feffffef13b052092cb402d800000000000cb3fefffff2d1fe02e92cb402e000000000000cb3fefffff5bc51e3aa9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c4539692cb4004000000000000cb3fed9291ddb596f79200cb3fd136561454ba8692cb4004000000000000cb3fed9291ddb596f79200cb3fe00000000000009200cb3f47412593d98a009200cb3fd136561454ba86a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c43d949200cb3fdffbe76c90fd9992cb3f50624dd2f1a9fccb3fe0020c49b781339200cb3fdc054cda8768fa92cb3fd0000000000000cb3fe1fd5992bc4b83a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c5011fdc001492cb402206207a17fc91cb3fefff004cf79a3c92cb400ed5de5d8bca6fcb3fef560c13ba51509200cb3f9ae71e940e86309200cb3f21a047b7cc80009200cb3f7bfed608be1f009200cb3fa1ca49d1fa80c89200cb3f8fa0f10117c0409200cb3fb075c99a47a8a892cb3ff00572df7beb3ecb3fe766f949fd3eca9200cb3fc0f78432cbf8cc92cb4007dc4465574d1bcb3fee74fa9692f43c9200cb3f9fa92927c3e9009200cb3f907f03109010809200cb3fa45bcf275e03c092cb3ffb08d45ce1f8d9cb3feb0383675c573092cb4000ad1c287b1fbecb3fec75e23ad36bfd92cb4007c2d921ae6bd1cb3fee7049428588539200cb3fd61bae1b25c8069200cb3f79ce044e4a6a8092cb40098ece40f36186cb3feebd868e4c78bea9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c50117dc001492cb407d7001e6cb47c0cb3ff00000000000009200cb00000000000000009200cb000000000000000092cb408e5e3e4a8de822cb3ff000000000000092cb405e3a59d6a3baf0cb3ff00000000000009200cb00000000000000009200cb000000000000000092cb4089faeb94c8867acb3ff000000000000092cb4072ae79ff0ff050cb3ff00000000000009200cb00000000000000009200cb00000000000000009200cb00000000000000009200cb000000000000000092cb40461e37f86966e0cb3ff00000000000009200cb00000000000000009200cb00000000000000009200cb00000000000000009200cb00000000000000009200cb000000000000000092cb408b402f70a5c530cb3ff0000000000000a9657863657074696f6ec083a46e616d65b67369676e2d6f662d6578706f6e656e742d6e756d7079a6616476696365d975596f7572207369676d6f69642066616c6c7320617320782067726f77732c20616e642069742073686f756c6420726973652e20436865636b20746865207369676e206f6620746865206578706f6e656e743a2074686520666f726d756c6120686173206520746f2074686520706f776572202d782ea86661696c757265739a84a46472617700a776657264696374a577726f6e67a576616c7565c4229392cb3fec2f7d5a8a79c90092cb3fe00000000000000092cb3fa848343c90544503a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c4249392cb3fe00000000000000092cb3ff00000000000000092cb0000000000000000cd03e8a9657863657074696f6ec0c084a46472617700a776657264696374a577726f6e67a576616c7565c40c9192cb3ff000000000000000a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c40e9192cb0000000000000000cd03e8a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c50716dc007992cb3fefffff5bc51e390092cb3fefffff2d1fe02e0092cb3feffffef13b05210092cb3feffffea4533fa70092cb3feffffe4193a8780092cb3feffffdc2c808f00092cb3feffffd1ff913830092cb3feffffc4eec45620092cb3feffffb427f64dc0092cb3feffff9e9d547320092cb3feffff82f4698c90092cb3feffff5f7059ed00092cb3feffff31d5f129e0092cb3fefffef747c01a90092cb3fefffeac180a4130092cb3fefffe4b8d9e03a0092cb3fefffdcf97e0f4a0092cb3fefffd306d4bb560092cb3fefffc640e36e190092cb3fefffb5da41e63c0092cb3fefffa0cb346f890092cb3fefff85c11d73730092cb3fefff63093cd1d30092cb3fefff367568966e0092cb3feffefd390a9cc10092cb3feffeb3bc33dac00092cb3feffe5561f907330092cb3feffddc3e83e2f00092cb3feffd40b84505a20092cb3feffc790e6d55320092cb3feffb78bd3aa3b90092cb3feffa2fb69b099e0092cb3feff889631d483c0092cb3feff66b5bf518940092cb3feff3b3cae9a9d00092cb3feff037583441090092cb3fefebbe888d05810092cb3fefe60266de6e260092cb3fefdea84d73d7200092cb3fefd53c9a5baf5f0092cb3fefc92c130538e20092cb3fefb9bbb595516e0092cb3fefa5feb616fe8f0092cb3fef8cca6fb927e30092cb3fef6ca82f0de1ea0092cb3fef43c4f67606ed0092cb3fef0fdfcbf19a930092cb3feece37d7f30e3d0092cb3fee7b7cbc36fabd0092cb3fee13c52952723c0092cb3fed9291ddb596f80092cb3fecf2e5add226b50092cb3fec2f7d5a8a79c90092cb3feb433285c6100b0092cb3fea2991f2a979140092cb3fe8dfa3f55dc7ca0092cb3fe764d4f5d5a2bd0092cb3fe5bbd4f7a323ec0092cb3fe3eb2fd4d343910092cb3fe1fd5992bc4b830092cb3fe00000000000000092cb3fdc054cda8768facb3fd000000000000092cb3fd829a0565978decb3fe000000000000092cb3fd4885610b9b828cb3fe800000000000092cb3fd136561454ba86cb3ff000000000000092cb3fcc81702a88e0d5cb3ff400000000000092cb3fc759b8355a1bb0cb3ff800000000000092cb3fc2f335e8e7bfd6cb3ffc00000000000092cb3fbe84152bac31aecb400000000000000092cb3fb868d2916eca5bcb400200000000000092cb3fb36b7112534847cb400400000000000092cb3faec3ad6ad8dc43cb400600000000000092cb3fa848343c905445cb400800000000000092cb3fa31c8280cf1c3dcb400a00000000000092cb3f9e040681ccad94cb400c00000000000092cb3f978761313f225acb400e00000000000092cb3f926afa1e43c2c3cb401000000000000092cb3f8ccd6411b606facb401100000000000092cb3f8680527a405c3bcb401200000000000092cb3f8191129aaba494cb401300000000000092cb3f7b69f67d638f8ecb401400000000000092cb3f7561b2d22850c0cb401500000000000092cb3f70abd946147067cb401600000000000092cb3f69fd992191da21cb401700000000000092cb3f64417772fa800fcb401800000000000092cb3f5f914f977dedc0cb401900000000000092cb3f58986a2cac5faacb401a00000000000092cb3f53294815ced7f2cb401b00000000000092cb3f4dda738adf1189cb401c00000000000092cb3f47412593d98a3dcb401d00000000000092cb3f421d0b15711bf3cb401e00000000000092cb3f3c378c95567439cb401f00000000000092cb3f35fa3dd7d2f7a6cb402000000000000092cb3f311e0be0e88435cb402080000000000092cb3f2aa9e06f8cd118cb402100000000000092cb3f24c43cc2540408cb402180000000000092cb3f202c6f5633e446cb402200000000000092cb3f193152ed323579cb402280000000000092cb3f139ed865c5b813cb402300000000000092cb3f0e8fb8a3233ab4cb402380000000000092cb3f07cd32e41dd960cb402400000000000092cb3f02896f8670de67cb402480000000000092cb3efcdf8e48f306f7cb402500000000000092cb3ef67c95a2556857cb402580000000000092cb3ef18340f85ba390cb402600000000000092cb3eeb47261fc59032cb402680000000000092cb3ee53e7f5bed75e7cb402700000000000092cb3ee08b83fe574842cb402780000000000092cb3ed9c541dac42246cb402800000000000092cb3ed411f4c2607aa0cb402880000000000092cb3ecf42e59cdcdad3cb402900000000000092cb3ec858aae338e081cb402980000000000092cb3ec2f6026c8e333ccb402a00000000000092cb3ebd889dd4fa7453cb402a80000000000092cb3eb7003763df2259cb402b00000000000092cb3eb1e9bfb87ac58ccb402b80000000000092cb3eabe6c578712971cb402c00000000000092cb3ea5bacc057c3fbbcb402c80000000000092cb3ea0ec4fadf485cdcb402d00000000000092cb3e9a5c03fa4a2bf6cb402d80000000000092cb3e94875c38cc6b4acb402e000000000000a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c4539692cb3fb36b7112534847cb400400000000000092cb3fe764d4f5d5a2bd0092cb3fb36b7112534847cb400400000000000092cb3fe00000000000000092cb3feffa2fb69b099e0092cb3fe764d4f5d5a2bd00a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c43d9492cb3fe0020c49b781330092cb3fdffbe76c90fd99cb3f50624dd2f1a9fc92cb3fe1fd5992bc4b830092cb3fdc054cda8768facb3fd0000000000000a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c5011fdc001492cb3f1ff6610cb88bfdcb402206207a17fc9192cb3f953e7d88b5d5fecb400ed5de5d8bca6f92cb3fef28c70b5f8bcf0092cb3feffee5fb8483380092cb3fefc80253ee83c20092cb3feee35b62e057f30092cb3fef817c3bfba0fe0092cb3fedf146ccb70aec0092cb3fd1320d6c05826dcb3ff00572df7beb3e92cb3febc21ef34d01cd0092cb3fa8b05696d0bc4acb4007dc4465574d1b92cb3fef02b6b6c1e0b70092cb3fef7c07e77b7f7c0092cb3feeba430d8a1fc40092cb3fc3f1f2628ea343cb3ffb08d45ce1f8d992cb3fbc50ee2964a019cb4000ad1c287b1fbe92cb3fa8fb6bd7a77acecb4007c2d921ae6bd192cb3fe4f228f26d1bfc0092cb3fefcc63f7636b2b0092cb3fa427971b387420cb40098ece40f36186a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c50117dc001492cb1576787876c1f7f0cb407d7001e6cb47c092cb3ff00000000000000092cb3ff00000000000000092cb0000000000000000cb408e5e3e4a8de82292cb35079bceb3d080f0cb405e3a59d6a3baf092cb3ff00000000000000092cb3ff00000000000000092cb0000000000000000cb4089faeb94c8867a92cb24fb504b2913ea3bcb4072ae79ff0ff05092cb3ff00000000000000092cb3ff00000000000000092cb3ff00000000000000092cb3ff00000000000000092cb3bf222f023496fadcb40461e37f86966e092cb3ff00000000000000092cb3ff00000000000000092cb3ff00000000000000092cb3ff00000000000000092cb3ff00000000000000092cb0000000000000000cb408b402f70a5c530a9657863657074696f6ec083a46e616d65b07369676e2d6f662d6578706f6e656e74a6616476696365d975596f7572207369676d6f69642066616c6c7320617320782067726f77732c20616e642069742073686f756c6420726973652e20436865636b20746865207369676e206f6620746865206578706f6e656e743a2074686520666f726d756c6120686173206520746f2074686520706f776572202d782ea86661696c757265739a84a46472617700a776657264696374a577726f6e67a576616c7565c4229392cb3fec2f7d5a8a79c90092cb3fe00000000000000092cb3fa848343c90544503a9657863657074696f6ec084a46472617700a776657264696374a56572726f72a576616c7565c0a9657863657074696f6eae4f766572666c6f774572726f723ac084a46472617700a776657264696374a577726f6e67a576616c7565c40c9192cb3ff000000000000000a9657863657074696f6ec084a46472617700a776657264696374a56572726f72a576616c7565c0a9657863657074696f6eae4f766572666c6f774572726f723a84a46472617700a776657264696374a577726f6e67a576616c7565c50716dc007992cb3fefffff5bc51e390092cb3fefffff2d1fe02e0092cb3feffffef13b05210092cb3feffffea4533fa70092cb3feffffe4193a8780092cb3feffffdc2c808f00092cb3feffffd1ff913830092cb3feffffc4eec45620092cb3feffffb427f64dc0092cb3feffff9e9d547320092cb3feffff82f4698c90092cb3feffff5f7059ed00092cb3feffff31d5f129e0092cb3fefffef747c01a90092cb3fefffeac180a4130092cb3fefffe4b8d9e03a0092cb3fefffdcf97e0f4a0092cb3fefffd306d4bb560092cb3fefffc640e36e190092cb3fefffb5da41e63c0092cb3fefffa0cb346f890092cb3fefff85c11d73730092cb3fefff63093cd1d30092cb3fefff367568966e0092cb3feffefd390a9cc10092cb3feffeb3bc33dac00092cb3feffe5561f907330092cb3feffddc3e83e2f00092cb3feffd40b84505a20092cb3feffc790e6d55320092cb3feffb78bd3aa3b90092cb3feffa2fb69b099e0092cb3feff889631d483c0092cb3feff66b5bf518940092cb3feff3b3cae9a9d00092cb3feff037583441090092cb3fefebbe888d05810092cb3fefe60266de6e260092cb3fefdea84d73d7200092cb3fefd53c9a5baf5f0092cb3fefc92c130538e20092cb3fefb9bbb595516e0092cb3fefa5feb616fe8f0092cb3fef8cca6fb927e30092cb3fef6ca82f0de1ea0092cb3fef43c4f67606ed0092cb3fef0fdfcbf19a930092cb3feece37d7f30e3d0092cb3fee7b7cbc36fabd0092cb3fee13c52952723c0092cb3fed9291ddb596f80092cb3fecf2e5add226b50092cb3fec2f7d5a8a79c90092cb3feb433285c6100b0092cb3fea2991f2a979140092cb3fe8dfa3f55dc7ca0092cb3fe764d4f5d5a2bd0092cb3fe5bbd4f7a323ec0092cb3fe3eb2fd4d343910092cb3fe1fd5992bc4b830092cb3fe00000000000000092cb3fdc054cda8768facb3fd000000000000092cb3fd829a0565978decb3fe000000000000092cb3fd4885610b9b828cb3fe800000000000092cb3fd136561454ba86cb3ff000000000000092cb3fcc81702a88e0d5cb3ff400000000000092cb3fc759b8355a1bb0cb3ff800000000000092cb3fc2f335e8e7bfd6cb3ffc00000000000092cb3fbe84152bac31aecb400000000000000092cb3fb868d2916eca5bcb400200000000000092cb3fb36b7112534847cb400400000000000092cb3faec3ad6ad8dc43cb400600000000000092cb3fa848343c905445cb400800000000000092cb3fa31c8280cf1c3dcb400a00000000000092cb3f9e040681ccad94cb400c00000000000092cb3f978761313f225acb400e00000000000092cb3f926afa1e43c2c3cb401000000000000092cb3f8ccd6411b606facb401100000000000092cb3f8680527a405c3bcb401200000000000092cb3f8191129aaba494cb401300000000000092cb3f7b69f67d638f8ecb401400000000000092cb3f7561b2d22850c0cb401500000000000092cb3f70abd946147067cb401600000000000092cb3f69fd992191da21cb401700000000000092cb3f64417772fa800fcb401800000000000092cb3f5f914f977dedc0cb401900000000000092cb3f58986a2cac5faacb401a00000000000092cb3f53294815ced7f2cb401b00000000000092cb3f4dda738adf1189cb401c00000000000092cb3f47412593d98a3dcb401d00000000000092cb3f421d0b15711bf3cb401e00000000000092cb3f3c378c95567439cb401f00000000000092cb3f35fa3dd7d2f7a6cb402000000000000092cb3f311e0be0e88435cb402080000000000092cb3f2aa9e06f8cd118cb402100000000000092cb3f24c43cc2540408cb402180000000000092cb3f202c6f5633e446cb402200000000000092cb3f193152ed323579cb402280000000000092cb3f139ed865c5b812cb402300000000000092cb3f0e8fb8a3233ab4cb402380000000000092cb3f07cd32e41dd960cb402400000000000092cb3f02896f8670de67cb402480000000000092cb3efcdf8e48f306f7cb402500000000000092cb3ef67c95a2556857cb402580000000000092cb3ef18340f85ba390cb402600000000000092cb3eeb47261fc59032cb402680000000000092cb3ee53e7f5bed75e7cb402700000000000092cb3ee08b83fe574842cb402780000000000092cb3ed9c541dac42246cb402800000000000092cb3ed411f4c2607aa0cb402880000000000092cb3ecf42e59cdcdad3cb402900000000000092cb3ec858aae338e081cb402980000000000092cb3ec2f6026c8e333ccb402a00000000000092cb3ebd889dd4fa7453cb402a80000000000092cb3eb7003763df2259cb402b00000000000092cb3eb1e9bfb87ac58ccb402b80000000000092cb3eabe6c578712971cb402c00000000000092cb3ea5bacc057c3fbbcb402c80000000000092cb3ea0ec4fadf485cdcb402d00000000000092cb3e9a5c03fa4a2bf6cb402d80000000000092cb3e94875c38cc6b4acb402e000000000000a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c4539692cb3fb36b7112534847cb400400000000000092cb3fe764d4f5d5a2bd0092cb3fb36b7112534847cb400400000000000092cb3fe00000000000000092cb3feffa2fb69b099e0092cb3fe764d4f5d5a2bd00a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c43d9492cb3fe0020c49b781330092cb3fdffbe76c90fd99cb3f50624dd2f1a9fc92cb3fe1fd5992bc4b830092cb3fdc054cda8768facb3fd0000000000000a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c5011fdc001492cb3f1ff6610cb88bfdcb402206207a17fc9192cb3f953e7d88b5d5fecb400ed5de5d8bca6f92cb3fef28c70b5f8bcf0092cb3feffee5fb8483380092cb3fefc80253ee83c20092cb3feee35b62e057f30092cb3fef817c3bfba0fe0092cb3fedf146ccb70aec0092cb3fd1320d6c05826dcb3ff00572df7beb3e92cb3febc21ef34d01cd0092cb3fa8b05696d0bc4acb4007dc4465574d1b92cb3fef02b6b6c1e0b70092cb3fef7c07e77b7f7c0092cb3feeba430d8a1fc40092cb3fc3f1f2628ea343cb3ffb08d45ce1f8d992cb3fbc50ee2964a019cb4000ad1c287b1fbe92cb3fa8fb6bd7a77acecb4007c2d921ae6bd192cb3fe4f228f26d1bfc0092cb3fefcc63f7636b2b0092cb3fa427971b387420cb40098ece40f36186a9657863657074696f6ec084a46472617700a776657264696374a56572726f72a576616c7565c0a9657863657074696f6eae4f766572666c6f774572726f723a83a46e616d65a974776f2d6c69737473a6616476696365d962596f752072657475726e2061206c697374206f66207369676d6f69647320616e642061206c697374206f662052654c55732e2052657475726e206f6e65205b7369676d6f69642c2072656c755d207061697220666f72206561636820696e7075742ea86661696c757265739a84a46472617700a776657264696374a577726f6e67a576616c7565c4219293cb3fbe84152bac31b0cb3fe0000000000000cb3fee7b7cbc36fabc93000003a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c4239293cb3fe0000000000000cb0000000000000000cb3ff0000000000000930000cd03e8a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c403929090a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c40d9291cb00000000000000009100a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c40f9291cb3ff000000000000091cd03e8a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c506a192dc0079cb3e94875c38d00000cb3e9a5c03fa500000cb3ea0ec4fadf80000cb3ea5bacc05800000cb3eabe6c578700000cb3eb1e9bfb87c0000cb3eb7003763e00000cb3ebd889dd4fc0000cb3ec2f6026c8e0000cb3ec858aae3380000cb3ecf42e59cdc0000cb3ed411f4c2600000cb3ed9c541dac40000cb3ee08b83fe578000cb3ee53e7f5bed8000cb3eeb47261fc58000cb3ef18340f85bc000cb3ef67c95a2558000cb3efcdf8e48f30000cb3f02896f8670e000cb3f07cd32e41de000cb3f0e8fb8a3234000cb3f139ed865c5c000cb3f193152ed323000cb3f202c6f5633e800cb3f24c43cc2540800cb3f2aa9e06f8cd000cb3f311e0be0e88400cb3f35fa3dd7d2f800cb3f3c378c95567400cb3f421d0b15711c00cb3f47412593d98a00cb3f4dda738adf1200cb3f53294815ced800cb3f58986a2cac6000cb3f5f914f977dee00cb3f64417772fa8000cb3f69fd992191da00cb3f70abd946147080cb3f7561b2d22850c0cb3f7b69f67d638f80cb3f8191129aaba4a0cb3f8680527a405c40cb3f8ccd6411b60700cb3f926afa1e43c2c0cb3f978761313f2260cb3f9e040681ccad90cb3fa31c8280cf1c40cb3fa848343c905448cb3faec3ad6ad8dc40cb3fb36b7112534848cb3fb868d2916eca5ccb3fbe84152bac31b0cb3fc2f335e8e7bfd4cb3fc759b8355a1bb0cb3fcc81702a88e0d6cb3fd136561454ba86cb3fd4885610b9b828cb3fd829a0565978decb3fdc054cda8768facb3fe0000000000000cb3fe1fd5992bc4b83cb3fe3eb2fd4d34391cb3fe5bbd4f7a323eccb3fe764d4f5d5a2bdcb3fe8dfa3f55dc7cacb3fea2991f2a97914cb3feb433285c6100bcb3fec2f7d5a8a79cacb3fecf2e5add226b4cb3fed9291ddb596f7cb3fee13c52952723ccb3fee7b7cbc36fabccb3feece37d7f30e3ccb3fef0fdfcbf19a94cb3fef43c4f67606edcb3fef6ca82f0de1eacb3fef8cca6fb927e4cb3fefa5feb616fe8fcb3fefb9bbb595516ecb3fefc92c130538e1cb3fefd53c9a5baf5ecb3fefdea84d73d71fcb3fefe60266de6e26cb3fefebbe888d0580cb3feff03758344109cb3feff3b3cae9a9d0cb3feff66b5bf51894cb3feff889631d483ccb3feffa2fb69b099ecb3feffb78bd3aa3b9cb3feffc790e6d5532cb3feffd40b84505a1cb3feffddc3e83e2f0cb3feffe5561f90733cb3feffeb3bc33dac0cb3feffefd390a9cc2cb3fefff367568966ecb3fefff63093cd1d2cb3fefff85c11d7373cb3fefffa0cb346f88cb3fefffb5da41e63ccb3fefffc640e36e1acb3fefffd306d4bb55cb3fefffdcf97e0f48cb3fefffe4b8d9e03acb3fefffeac180a412cb3fefffef747c01a8cb3feffff31d5f129ecb3feffff5f7059ed0cb3feffff82f4698c9cb3feffff9e9d54732cb3feffffb427f64dccb3feffffc4eec4560cb3feffffd1ff91384cb3feffffdc2c808f0cb3feffffe4193a879cb3feffffea4533fa8cb3feffffef13b0520cb3fefffff2d1fe02ecb3fefffff5bc51e3adc007900000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cb3fd0000000000000cb3fe0000000000000cb3fe8000000000000cb3ff0000000000000cb3ff4000000000000cb3ff8000000000000cb3ffc000000000000cb4000000000000000cb4002000000000000cb4004000000000000cb4006000000000000cb4008000000000000cb400a000000000000cb400c000000000000cb400e000000000000cb4010000000000000cb4011000000000000cb4012000000000000cb4013000000000000cb4014000000000000cb4015000000000000cb4016000000000000cb4017000000000000cb4018000000000000cb4019000000000000cb401a000000000000cb401b000000000000cb401c000000000000cb401d000000000000cb401e000000000000cb401f000000000000cb4020000000000000cb4020800000000000cb4021000000000000cb4021800000000000cb4022000000000000cb4022800000000000cb4023000000000000cb4023800000000000cb4024000000000000cb4024800000000000cb4025000000000000cb4025800000000000cb4026000000000000cb4026800000000000cb4027000000000000cb4027800000000000cb4028000000000000cb4028800000000000cb4029000000000000cb4029800000000000cb402a000000000000cb402a800000000000cb402b000000000000cb402b800000000000cb402c000000000000cb402c800000000000cb402d000000000000cb402d800000000000cb402e000000000000a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c44f9296cb3fed9291ddb596f7cb3fd136561454ba86cb3fed9291ddb596f7cb3fe0000000000000cb3f47412593d98a00cb3fd136561454ba8696cb400400000000000000cb4004000000000000000000a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c43b9294cb3fdffbe76c90fd99cb3fe0020c49b78133cb3fdc054cda8768facb3fe1fd5992bc4b839400cb3f50624dd2f1a9fc00cb3fd0000000000000a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c5010f92dc0014cb3fefff004cf79a3ccb3fef560c13ba5150cb3f9ae71e940e8630cb3f21a047b7cc8000cb3f7bfed608be1f00cb3fa1ca49d1fa80c8cb3f8fa0f10117c040cb3fb075c99a47a8a8cb3fe766f949fd3ecacb3fc0f78432cbf8cccb3fee74fa9692f43ccb3f9fa92927c3e900cb3f907f0310901080cb3fa45bcf275e03c0cb3feb0383675c5730cb3fec75e23ad36bfdcb3fee704942858853cb3fd61bae1b25c806cb3f79ce044e4a6a80cb3feebd868e4c78bedc0014cb402206207a17fc91cb400ed5de5d8bca6f000000000000cb3ff00572df7beb3e00cb4007dc4465574d1b000000cb3ffb08d45ce1f8d9cb4000ad1c287b1fbecb4007c2d921ae6bd10000cb40098ece40f36186a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c5010792dc0014cb3ff0000000000000cb0000000000000000cb0000000000000000cb3ff0000000000000cb3ff0000000000000cb0000000000000000cb0000000000000000cb3ff0000000000000cb3ff0000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb3ff0000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb3ff0000000000000dc0014cb407d7001e6cb47c00000cb408e5e3e4a8de822cb405e3a59d6a3baf00000cb4089faeb94c8867acb4072ae79ff0ff05000000000cb40461e37f86966e00000000000cb408b402f70a5c530a9657863657074696f6ec0a66c6573736f6e86a8676c6f737361727985a66e6575726f6ed9604120756e697420746861742074616b657320612077656967687465642073756d206f662069747320696e707574732c2061646473206120626961732c20616e64206170706c69657320616e2061637469766174696f6e2066756e6374696f6e2eb361637469766174696f6e2066756e6374696f6ed942546865206e6f6e2d6c696e6561722066756e6374696f6e2074686174207475726e732061206e6575726f6e27732073756d20696e746f20697473206f75747075742ea77369676d6f6964d94754686520532d7368617065642066756e6374696f6e202431202f202831202b20655e7b2d787d29242c2077686963682072697365732066726f6d203020746f776172647320312ea452654c55d92854686520726563746966696564206c696e65617220756e69742c20245c6d617828302c207829242ea86f766572666c6f77d95c4120726573756c7420746f6f206c6172676520666f72206120666c6f61742c2077686f7365206c696d69742069732061626f75742024312e38205c74696d65732031305e7b3330387d242c206f722024655e7b3730392e37387d242ea568696e747393d95753746172742077697468206f6e65206e756d6265722e2047657420697473207369676d6f696420616e64206974732052654c552072696768742c20616e64207468656e206c6f6f70206f76657220746865206c6973742ed97154686520666f726d756c61206661696c73207768656e20242d782420697320687567652e204d756c7469706c792069747320746f7020616e6420626f74746f6d2062792024655e78243a20666f7220776869636820696e7075747320697320746865206e657720666f726d20736166653fd9a0466f72206561636820696e7075742c206c6f6f6b20617420697473207369676e20616e64207573652077686963686576657220666f726d206f6620746865207369676d6f6964206b6565707320746865206578706f6e656e74206174206f722062656c6f7720302e20507574207468617420616e64207468652052654c5520696e206120706169722c20616e6420636f6c6c656374207468652070616972732ea8736f6c7574696f6e83a4636f6465da016b696d706f7274206d6174680a0a0a646566207369676d6f69642878293a0a2020202023205374657020313a20616e206578706f6e656e742074686174206973206e6576657220706f7369746976652063616e6e6f74206f766572666c6f772e0a20202020736d616c6c203d206d6174682e657870282d616273287829290a2020202023205374657020323a207573652074686520666f726d207468617420737569747320746865207369676e206f6620782e0a2020202072657475726e2031202f202831202b20736d616c6c292069662078203e3d203020656c736520736d616c6c202f202831202b20736d616c6c290a0a0a64656620736f6c7665287873293a0a2020202023205374657020333a20706169722065616368207369676d6f69642077697468207468652052654c552e0a2020202072657475726e205b5b7369676d6f69642878292c206d617828302e302c20666c6f6174287829295d20666f72207820696e2078735d0aa5737465707393d943436f6d707574652024655e7b2d7c787c7d242e204974206c696573206265747765656e203020616e6420312c20736f2069742063616e6e6f74206f766572666c6f772ed991466f72202478205c67652030242074686174206e756d6265722069732024655e7b2d787d242c20616e642074686520646566696e6974696f6e206170706c696573206173206974207374616e64732e20466f72202478203c2030242069742069732024655e78242c20736f207573652074686520657175616c20666f726d2024655e78202f202831202b20655e7829242ed9544275696c64206f6e65207061697220666f72206561636820696e7075742c207769746820746865207369676d6f69642066697273742e20416e20656d707479206c697374206769766573206e6f2070616972732ea870697466616c6c7394d9876031202f202831202b206d6174682e657870282d782929602072616973657320604f766572666c6f774572726f7260206174202d313030302c20616e6420606d6174682e657870287829202f202831202b206d6174682e657870287829296020617420313030302e20456163682069732073616665206f6e206f6e652073696465206f6e6c792ed971606e702e6578706020646f6573206e6f742072616973653a206974207761726e7320616e642067697665732060696e66602e205468656e206031202f20696e666020697320302c2077686963682069732072696768742c206275742060696e66202f20696e666020697320606e616e602ed95254686520726573756c74206973206f6e65207061697220666f72206561636820696e7075742c206e6f742061206c697374206f66207369676d6f69647320616e642061206c697374206f662052654c55732ed941446f206e6f7420726f756e642e20546865206578616d706c6573206172652073686f7274656e6564206f6e6c7920746f206265206561737920746f20726561642ea47175697a9384a87175657374696f6ed930245c7369676d61283229242069732061626f757420302e38382e205768617420697320245c7369676d61282d3229243fa763686f6963657393ab41626f7574202d302e3838aa41626f757420302e3132aa41626f757420302e3838a6616e7377657201ab6578706c616e6174696f6ed9535468652063757276652069732073796d6d65747269632061626f75742074686520706f696e74202428302c20302e3529242c20736f20245c7369676d61282d7829203d2031202d205c7369676d61287829242e84a87175657374696f6ed938416e20696e7075742067726f77732066726f6d20313020746f2032302e205768696368206f7574707574206368616e676573206d6f72653fa763686f6963657393ab546865207369676d6f6964a85468652052654c55b354686579206368616e676520657175616c6c79a6616e7377657201ab6578706c616e6174696f6ed94d5468652052654c552072697365732062792031302e20546865207369676d6f696420697320616c72656164792061626f766520302e393939392c20616e642063616e6e6f74207061737320312e84a87175657374696f6ed938576861742063616e2074656e206c61796572732077697468206e6f2061637469766174696f6e2066756e6374696f6e20636f6d707574653fa763686f6963657393a9416e79206375727665bb437572766573207769746820757020746f2074656e2062656e6473bc4f6e6c792077686174206f6e652073756368206c617965722063616ea6616e7377657202ab6578706c616e6174696f6ed938412077656967687465642073756d206f662077656967687465642073756d7320697320616761696e20612077656967687465642073756d2ea4706c6f7484a463616c6ca9736f6c766528787329a27873dc0031cbc018000000000000cbc017000000000000cbc016000000000000cbc015000000000000cbc014000000000000cbc013000000000000cbc012000000000000cbc011000000000000cbc010000000000000cbc00e000000000000cbc00c000000000000cbc00a000000000000cbc008000000000000cbc006000000000000cbc004000000000000cbc002000000000000cbc000000000000000cbbffc000000000000cbbff8000000000000cbbff4000000000000cbbff0000000000000cbbfe8000000000000cbbfe0000000000000cbbfd0000000000000cb0000000000000000cb3fd0000000000000cb3fe0000000000000cb3fe8000000000000cb3ff0000000000000cb3ff4000000000000cb3ff8000000000000cb3ffc000000000000cb4000000000000000cb4002000000000000cb4004000000000000cb4006000000000000cb4008000000000000cb400a000000000000cb400c000000000000cb400e000000000000cb4010000000000000cb4011000000000000cb4012000000000000cb4013000000000000cb4014000000000000cb4015000000000000cb4016000000000000cb4017000000000000cb4018000000000000a66c6162656c7392a77369676d6f6964a452654c55a8657870656374656492dc0031cb3f64416b045ad894cb3f69fda257ae3cbfcb3f70abcf264360a8cb3f7561abec8274bacb3f7b6a03a9d8abfecb3f8191148fd9fd37cb3f86805a2d72ffd2cb3f8ccd9620685554cb3f926aec0724b76fcb3f9787485e3da2f9cb3f9e03f705857affcb3fa31c864883fd50cb3fa848387df5cf25cb3faec3b927d45a60cb3fb36b6e0d23d4f1cb3fb868cac4b4d057cb3fbe83e425aee632cb3fc2f34d6a161e4fcb3fc759ddc1e7967dcb3fcc816f0068db8ccb3fd136501e2584f5cb3fd488509bf9c62acb3fd8299d883ba344cb3fdc053e2d6238dacb3fe0000000000000cb3fe1fd60e94ee393cb3fe3eb313be22e5ecb3fe5bbd7b2031cebcb3fe764d7f0ed3d86cb3fe8dfa43fe5c91dcb3fea29888f861a61cb3feb432ca57a786ccb3fec2f837b4a233acb3fecf2e48e8a71decb3fed928e0c9d9d34cb3fee13be22e5de16cb3fee7b7414a4d2b3cb3feece3150dae3e7cb3fef0fe47991bc56cb3fef43bf727136a4cb3fef6ca03c4b09eacb3fef8cd20afa2f06cb3fefa5f84cad57bccb3fefb9b66f9335d2cb3fefc9320d9945b7cb3fefd53cddd6e04ccb3fefdea897635e74cb3fefe60807357e67cb3fefebc408d8ec96dc0031cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb3fd0000000000000cb3fe0000000000000cb3fe8000000000000cb3ff0000000000000cb3ff4000000000000cb3ff8000000000000cb3ffc000000000000cb4000000000000000cb4002000000000000cb4004000000000000cb4006000000000000cb4008000000000000cb400a000000000000cb400c000000000000cb400e000000000000cb4010000000000000cb4011000000000000cb4012000000000000cb4013000000000000cb4014000000000000cb4015000000000000cb4016000000000000cb4017000000000000cb4018000000000000a36c6162c0a87061636b6167657390a6666f72626964c0');
INSERT INTO public.exercise_versions VALUES (13, 13, 'Doubling', '2027-01-02 16:21:22.059611+00', 'ae254fc9e4b1ae0b36c9b247be861b74f49b8ca9fda0e647034f57b568a0ea31', '\x87ad65786572636973652e746f6d6cc502d1666f726d6174203d20310a7469746c65203d2022446f75626c696e67220a0a5b636f6d706172655d0a616273203d2031652d390a72656c203d2031652d370a6f72646572203d20226578616374220a7479706573203d20226c6f6f7365220a0a5b6c696d6974735d0a6370755f7365636f6e6473203d20350a6d656d6f72795f6d6962203d203330300a0a5b666f726269645d0a6c6f6f7073203d2066616c73650a696d706f727473203d205b2273746174697374696373225d0a6e616d6573203d205b226e756d70792e6d756c7469706c79222c20222e646f74222c202240225d0a0a5b5b63617365735d5d0a6e616d65203d2022776f726b6564206578616d706c65220a63616c6c203d2022736f6c7665285b312c20322c20335d29220a72657475726e73203d20225b322c20342c20365d220a76697369626c65203d20747275650a0a5b5b63617365735d5d0a6e616d65203d2022647261776e220a676976656e203d20227873203d20726e672e696e74656765727328332c20313030302c2034292e746f6c69737428293b207370617265203d2037220a63616c6c203d2022736f6c766528787329220a726570656174203d20320a706f696e7473203d20310a68696e74203d2022547279206c6172676572206e756d626572732e220a636f6d70617265203d207b20616273203d20302e30312c206f72646572203d2022616e7922207d0a0a5b5b63617365735d5d0a6e616d65203d202266726f6d20612066696c65220a676976656e203d20227873203d206e702e6c6f61647478742827646174612f78732e637376272c2064656c696d697465723d272c2729220a63616c6c203d2022736f6c766528787329220a72657475726e73203d20227873202b207873220a0a5b5b63617365735d5d0a6e616d65203d20226e6f742061206c697374220a63616c6c203d2022736f6c7665284e6f6e6529220a726169736573203d2022547970654572726f72220aac73746174656d656e742e6d64c49752657475726e2065616368206e756d626572206475626c65643a202479203d203278242e0a0a606060706c6f740a7469746c65203d202254776963652078220a78203d205b2d322c20325d0a79203d205b2d342c20345d0a637572766573203d205b7b206c6162656c203d20223278222c2079203d202232202a2078222c207374796c65203d202264617368656422207d5d0a6060600aab736f6c7574696f6e2e7079c43b64656620736f6c7665287873293a0a2020202023205374657020310a2020202072657475726e205b78202b207820666f72207820696e2078735d0aaa737461727465722e7079c41d64656620736f6c7665287873293a0a2020202072657475726e2078730ab36d697374616b65732f737175617265732e7079c44f222222596f7520737175617265642065616368206e756d6265722e2222220a0a0a64656620736f6c7665287873293a0a2020202072657475726e205b78202a207820666f72207820696e2078735d0aab646174612f78732e637376c40c302e352c2d312e32352c380aab6c6573736f6e2e746f6d6cc5015f68696e7473203d205b2254616b65206f6e65206e756d62657220617420612074696d652e222c202241646420697420746f20697473656c662e225d0a7374657073203d205b224164642065616368206e756d62657220746f20697473656c662e225d0a70697466616c6c73203d205b226032202a2078736020726570656174732061206c6973742e225d0a0a5b676c6f73736172795d0a646f75626c65203d20225477696365206173206d7563682e220a0a5b5b7175697a5d5d0a7175657374696f6e203d20225768617420697320747769636520333f220a63686f69636573203d205b2236222c202239225d0a616e73776572203d202236220a6578706c616e6174696f6e203d202249742069732033202b20332e220a0a5b706c6f745d0a63616c6c203d2022736f6c766528787329220a78203d205b2d322c20325d0a706f696e7473203d20350a6c6162656c73203d205b22646f75626c6564225d0a', '\x8ca6666f726d617401a57469746c65a8446f75626c696e67a973746174656d656e74d99752657475726e2065616368206e756d626572206475626c65643a202479203d203278242e0a0a606060706c6f740a7469746c65203d202254776963652078220a78203d205b2d322c20325d0a79203d205b2d342c20345d0a637572766573203d205b7b206c6162656c203d20223278222c2079203d202232202a2078222c207374796c65203d202264617368656422207d5d0a6060600aa773746172746572bd64656620736f6c7665287873293a0a2020202072657475726e2078730aa56e616d657391a5736f6c7665a66c696d69747382ab6370755f7365636f6e6473cb4014000000000000aa6d656d6f72795f6d6962cd012ca563617365739488a46e616d65ae776f726b6564206578616d706c65a463616c6cb0736f6c7665285b312c20322c20335d29a564726177739183a6696e70757473c40180a87769746868656c64c40180a86578706563746564c40493020406a6726169736573c0a776697369626c65c3a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3e112e0be826d695a372656ccb3e7ad7f29abcaf48a56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65a5647261776ea463616c6ca9736f6c766528787329a564726177739283a6696e70757473c40d81a27873945b35cd01c3cd0125a87769746868656c64c40881a5737061726507a86578706563746564c40a94ccb66acd0386cd024a83a6696e70757473c40f81a2787394cd03e5cca7cd028dcc96a87769746868656c64c40881a5737061726507a86578706563746564c40d94cd07cacd014ecd051acd012ca6726169736573c0a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74b3547279206c6172676572206e756d626572732ea7636f6d7061726584a3616273cb3f847ae147ae147ba372656ccb3e7ad7f29abcaf48a56f72646572a3616e79a57479706573a56c6f6f736588a46e616d65ab66726f6d20612066696c65a463616c6ca9736f6c766528787329a564726177739183a6696e70757473c42881a2787394c70006a33c66389103c418000000000000e03f000000000000f4bf0000000000002040a87769746868656c64c40180a86578706563746564c42494c70006a33c66389103c418000000000000f03f00000000000004c00000000000003040a6726169736573c0a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3e112e0be826d695a372656ccb3e7ad7f29abcaf48a56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65aa6e6f742061206c697374a463616c6cab736f6c7665284e6f6e6529a564726177739183a6696e70757473c40180a87769746868656c64c40180a86578706563746564c0a6726169736573a9547970654572726f72a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3e112e0be826d695a372656ccb3e7ad7f29abcaf48a56f72646572a56578616374a57479706573a56c6f6f7365a7636865636b6572c0a86d697374616b65739183a46e616d65a773717561726573a6616476696365b8596f7520737175617265642065616368206e756d6265722ea86661696c757265739484a46472617700a776657264696374a577726f6e67a576616c7565c40493010409a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c41194cd2059cd0af9ce00031a89ce00014f59a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c41c93cb3fd0000000000000cb3ff9000000000000cb4050000000000000a9657863657074696f6ec0c0a66c6573736f6e86a8676c6f737361727981a6646f75626c65ae5477696365206173206d7563682ea568696e747392ba54616b65206f6e65206e756d62657220617420612074696d652eb141646420697420746f20697473656c662ea8736f6c7574696f6e83a4636f6465d93b64656620736f6c7665287873293a0a2020202023205374657020310a2020202072657475726e205b78202b207820666f72207820696e2078735d0aa5737465707391ba4164642065616368206e756d62657220746f20697473656c662ea870697466616c6c7391b86032202a2078736020726570656174732061206c6973742ea47175697a9184a87175657374696f6eb05768617420697320747769636520333fa763686f6963657392a136a139a6616e7377657200ab6578706c616e6174696f6eac49742069732033202b20332ea4706c6f7484a463616c6ca9736f6c766528787329a2787395cbc000000000000000cbbff0000000000000cb0000000000000000cb3ff0000000000000cb4000000000000000a66c6162656c7391a7646f75626c6564a865787065637465649195cbc010000000000000cbc000000000000000cb0000000000000000cb4000000000000000cb4010000000000000a36c6162c0a87061636b6167657390a6666f7262696483a56c6f6f7073c2a7696d706f72747391aa73746174697374696373a56e616d657393ae6e756d70792e6d756c7469706c79a42e646f74a140');
INSERT INTO public.exercise_versions VALUES (14, 14, 'Fit the line', '2027-01-02 16:21:23.046724+00', 'e10b87b0bf11657be3313e78f560265b181276b2691996afe4f53d09313a4973', '\x85ad65786572636973652e746f6d6cc47a7469746c65203d202246697420746865206c696e65220a7061636b61676573203d205b227363697079225d0a0a5b5b63617365735d5d0a6e616d65203d20226f6e20746172676574220a676976656e203d202278203d2032220a63616c6c203d2022736f6c76652829220a76697369626c65203d20747275650aac73746174656d656e742e6d64c41f50617373207468726f7567682074686520706f696e742028322c2033292e0aab736f6c7574696f6e2e7079c42064656620736f6c766528293a0a2020202072657475726e205b322c202d315d0aaa636865636b65722e7079c47264656620636865636b28676976656e2c20676f742c206578706563746564293a0a2020202072657475726e205472756520696620676f745b305d202a20676976656e5b2278225d202b20676f745b315d203d3d203320656c736520224974206d69737365732074686520706f696e742e220aab6c6573736f6e2e746f6d6cc501595b6c61625d0a7469746c65203d202246697420746865206c696e65220a78203d205b302c20335d0a72657475726e73203d20225b772c20625d220a736c6964657273203d205b0a20207b206e616d65203d202277222c206c6162656c203d2022576569676874222c206d696e203d202d352c206d6178203d20352c2073746570203d20302e352c207374617274203d2030207d2c0a20207b206e616d65203d202262222c206c6162656c203d202242696173222c206d696e203d202d352c206d6178203d20352c2073746570203d20302e35207d2c0a5d0a637572766573203d205b0a20207b206e616d65203d2022746172676574222c206c6162656c203d2022546172676574222c2079203d202232202a2078202d2031222c207374796c65203d202264617368656422207d2c0a20207b206c6162656c203d2022596f757273222c2079203d202277202a2078202b206222207d2c0a5d0a', '\x8ca6666f726d617401a57469746c65ac46697420746865206c696e65a973746174656d656e74bf50617373207468726f7567682074686520706f696e742028322c2033292e0aa773746172746572a0a56e616d657391a5736f6c7665a66c696d69747382ab6370755f7365636f6e647301aa6d656d6f72795f6d6962cd0100a563617365739188a46e616d65a96f6e20746172676574a463616c6ca7736f6c76652829a564726177739183a6696e70757473c40180a87769746868656c64c40481a17802a86578706563746564c4039202ffa6726169736573c0a776697369626c65c3a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3eb0c6f7a0b5ed8da372656ccb3eb0c6f7a0b5ed8da56f72646572a56578616374a57479706573a56c6f6f7365a7636865636b6572d97264656620636865636b28676976656e2c20676f742c206578706563746564293a0a2020202072657475726e205472756520696620676f745b305d202a20676976656e5b2278225d202b20676f745b315d203d3d203320656c736520224974206d69737365732074686520706f696e742e220aa86d697374616b657390a66c6573736f6e86a8676c6f737361727980a568696e747390a8736f6c7574696f6e83a4636f6465d92064656620736f6c766528293a0a2020202072657475726e205b322c202d315d0aa5737465707390a870697466616c6c7390a47175697a90a4706c6f74c0a36c616283a666696775726584a57469746c65ac46697420746865206c696e65a17892cb0000000000000000cb4008000000000000a179c0a66375727665739284a46e616d65a6746172676574a56c6162656ca6546172676574a7666f726d756c6193a12d93a12acb4000000000000000a178cb3ff0000000000000a57374796c65a664617368656484a46e616d65c0a56c6162656ca5596f757273a7666f726d756c6193a12b93a12aa177a178a162a57374796c65a46c696e65a7736c69646572739286a46e616d65a177a56c6162656ca6576569676874a36d696ecbc014000000000000a36d6178cb4014000000000000a473746570cb3fe0000000000000a57374617274cb000000000000000086a46e616d65a162a56c6162656ca442696173a36d696ecbc014000000000000a36d6178cb4014000000000000a473746570cb3fe0000000000000a57374617274cb0000000000000000a772657475726e73a65b772c20625da87061636b6167657391a57363697079a6666f72626964c0');
INSERT INTO public.exercise_versions VALUES (15, 13, 'Doubling', '2027-01-02 16:21:23.400026+00', 'c15b44956ef38b29a1f7ad3b95bb0d1b5e28d0e33e83743572e694ca08b01223', '\x87ad65786572636973652e746f6d6cc502d1666f726d6174203d20310a7469746c65203d2022446f75626c696e67220a0a5b636f6d706172655d0a616273203d2031652d390a72656c203d2031652d370a6f72646572203d20226578616374220a7479706573203d20226c6f6f7365220a0a5b6c696d6974735d0a6370755f7365636f6e6473203d20350a6d656d6f72795f6d6962203d203330300a0a5b666f726269645d0a6c6f6f7073203d2066616c73650a696d706f727473203d205b2273746174697374696373225d0a6e616d6573203d205b226e756d70792e6d756c7469706c79222c20222e646f74222c202240225d0a0a5b5b63617365735d5d0a6e616d65203d2022776f726b6564206578616d706c65220a63616c6c203d2022736f6c7665285b312c20322c20335d29220a72657475726e73203d20225b322c20342c20365d220a76697369626c65203d20747275650a0a5b5b63617365735d5d0a6e616d65203d2022647261776e220a676976656e203d20227873203d20726e672e696e74656765727328332c20313030302c2034292e746f6c69737428293b207370617265203d2037220a63616c6c203d2022736f6c766528787329220a726570656174203d20320a706f696e7473203d20320a68696e74203d2022547279206c6172676572206e756d626572732e220a636f6d70617265203d207b20616273203d20302e30312c206f72646572203d2022616e7922207d0a0a5b5b63617365735d5d0a6e616d65203d202266726f6d20612066696c65220a676976656e203d20227873203d206e702e6c6f61647478742827646174612f78732e637376272c2064656c696d697465723d272c2729220a63616c6c203d2022736f6c766528787329220a72657475726e73203d20227873202b207873220a0a5b5b63617365735d5d0a6e616d65203d20226e6f742061206c697374220a63616c6c203d2022736f6c7665284e6f6e6529220a726169736573203d2022547970654572726f72220aac73746174656d656e742e6d64c49752657475726e2065616368206e756d626572206475626c65643a202479203d203278242e0a0a606060706c6f740a7469746c65203d202254776963652078220a78203d205b2d322c20325d0a79203d205b2d342c20345d0a637572766573203d205b7b206c6162656c203d20223278222c2079203d202232202a2078222c207374796c65203d202264617368656422207d5d0a6060600aab736f6c7574696f6e2e7079c43b64656620736f6c7665287873293a0a2020202023205374657020310a2020202072657475726e205b78202b207820666f72207820696e2078735d0aaa737461727465722e7079c41d64656620736f6c7665287873293a0a2020202072657475726e2078730ab36d697374616b65732f737175617265732e7079c44f222222596f7520737175617265642065616368206e756d6265722e2222220a0a0a64656620736f6c7665287873293a0a2020202072657475726e205b78202a207820666f72207820696e2078735d0aab646174612f78732e637376c40c302e352c2d312e32352c380aab6c6573736f6e2e746f6d6cc5015f68696e7473203d205b2254616b65206f6e65206e756d62657220617420612074696d652e222c202241646420697420746f20697473656c662e225d0a7374657073203d205b224164642065616368206e756d62657220746f20697473656c662e225d0a70697466616c6c73203d205b226032202a2078736020726570656174732061206c6973742e225d0a0a5b676c6f73736172795d0a646f75626c65203d20225477696365206173206d7563682e220a0a5b5b7175697a5d5d0a7175657374696f6e203d20225768617420697320747769636520333f220a63686f69636573203d205b2236222c202239225d0a616e73776572203d202236220a6578706c616e6174696f6e203d202249742069732033202b20332e220a0a5b706c6f745d0a63616c6c203d2022736f6c766528787329220a78203d205b2d322c20325d0a706f696e7473203d20350a6c6162656c73203d205b22646f75626c6564225d0a', '\x8ca6666f726d617401a57469746c65a8446f75626c696e67a973746174656d656e74d99752657475726e2065616368206e756d626572206475626c65643a202479203d203278242e0a0a606060706c6f740a7469746c65203d202254776963652078220a78203d205b2d322c20325d0a79203d205b2d342c20345d0a637572766573203d205b7b206c6162656c203d20223278222c2079203d202232202a2078222c207374796c65203d202264617368656422207d5d0a6060600aa773746172746572bd64656620736f6c7665287873293a0a2020202072657475726e2078730aa56e616d657391a5736f6c7665a66c696d69747382ab6370755f7365636f6e6473cb4014000000000000aa6d656d6f72795f6d6962cd012ca563617365739488a46e616d65ae776f726b6564206578616d706c65a463616c6cb0736f6c7665285b312c20322c20335d29a564726177739183a6696e70757473c40180a87769746868656c64c40180a86578706563746564c40493020406a6726169736573c0a776697369626c65c3a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3e112e0be826d695a372656ccb3e7ad7f29abcaf48a56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65a5647261776ea463616c6ca9736f6c766528787329a564726177739283a6696e70757473c40d81a27873945b35cd01c3cd0125a87769746868656c64c40881a5737061726507a86578706563746564c40a94ccb66acd0386cd024a83a6696e70757473c40f81a2787394cd03e5cca7cd028dcc96a87769746868656c64c40881a5737061726507a86578706563746564c40d94cd07cacd014ecd051acd012ca6726169736573c0a776697369626c65c2a6706f696e7473cb4000000000000000a468696e74b3547279206c6172676572206e756d626572732ea7636f6d7061726584a3616273cb3f847ae147ae147ba372656ccb3e7ad7f29abcaf48a56f72646572a3616e79a57479706573a56c6f6f736588a46e616d65ab66726f6d20612066696c65a463616c6ca9736f6c766528787329a564726177739183a6696e70757473c42881a2787394c70006a33c66389103c418000000000000e03f000000000000f4bf0000000000002040a87769746868656c64c40180a86578706563746564c42494c70006a33c66389103c418000000000000f03f00000000000004c00000000000003040a6726169736573c0a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3e112e0be826d695a372656ccb3e7ad7f29abcaf48a56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65aa6e6f742061206c697374a463616c6cab736f6c7665284e6f6e6529a564726177739183a6696e70757473c40180a87769746868656c64c40180a86578706563746564c0a6726169736573a9547970654572726f72a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3e112e0be826d695a372656ccb3e7ad7f29abcaf48a56f72646572a56578616374a57479706573a56c6f6f7365a7636865636b6572c0a86d697374616b65739183a46e616d65a773717561726573a6616476696365b8596f7520737175617265642065616368206e756d6265722ea86661696c757265739484a46472617700a776657264696374a577726f6e67a576616c7565c40493010409a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c41194cd2059cd0af9ce00031a89ce00014f59a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c41c93cb3fd0000000000000cb3ff9000000000000cb4050000000000000a9657863657074696f6ec0c0a66c6573736f6e86a8676c6f737361727981a6646f75626c65ae5477696365206173206d7563682ea568696e747392ba54616b65206f6e65206e756d62657220617420612074696d652eb141646420697420746f20697473656c662ea8736f6c7574696f6e83a4636f6465d93b64656620736f6c7665287873293a0a2020202023205374657020310a2020202072657475726e205b78202b207820666f72207820696e2078735d0aa5737465707391ba4164642065616368206e756d62657220746f20697473656c662ea870697466616c6c7391b86032202a2078736020726570656174732061206c6973742ea47175697a9184a87175657374696f6eb05768617420697320747769636520333fa763686f6963657392a136a139a6616e7377657200ab6578706c616e6174696f6eac49742069732033202b20332ea4706c6f7484a463616c6ca9736f6c766528787329a2787395cbc000000000000000cbbff0000000000000cb0000000000000000cb3ff0000000000000cb4000000000000000a66c6162656c7391a7646f75626c6564a865787065637465649195cbc010000000000000cbc000000000000000cb0000000000000000cb4000000000000000cb4010000000000000a36c6162c0a87061636b6167657390a6666f7262696483a56c6f6f7073c2a7696d706f72747391aa73746174697374696373a56e616d657393ae6e756d70792e6d756c7469706c79a42e646f74a140');
INSERT INTO public.exercise_versions VALUES (16, 13, 'Doubling', '2027-01-02 16:21:23.95579+00', 'c15b44956ef38b29a1f7ad3b95bb0d1b5e28d0e33e83743572e694ca08b01223', '\x87ad65786572636973652e746f6d6cc502d1666f726d6174203d20310a7469746c65203d2022446f75626c696e67220a0a5b636f6d706172655d0a616273203d2031652d390a72656c203d2031652d370a6f72646572203d20226578616374220a7479706573203d20226c6f6f7365220a0a5b6c696d6974735d0a6370755f7365636f6e6473203d20350a6d656d6f72795f6d6962203d203330300a0a5b666f726269645d0a6c6f6f7073203d2066616c73650a696d706f727473203d205b2273746174697374696373225d0a6e616d6573203d205b226e756d70792e6d756c7469706c79222c20222e646f74222c202240225d0a0a5b5b63617365735d5d0a6e616d65203d2022776f726b6564206578616d706c65220a63616c6c203d2022736f6c7665285b312c20322c20335d29220a72657475726e73203d20225b322c20342c20365d220a76697369626c65203d20747275650a0a5b5b63617365735d5d0a6e616d65203d2022647261776e220a676976656e203d20227873203d20726e672e696e74656765727328332c20313030302c2034292e746f6c69737428293b207370617265203d2037220a63616c6c203d2022736f6c766528787329220a726570656174203d20320a706f696e7473203d20320a68696e74203d2022547279206c6172676572206e756d626572732e220a636f6d70617265203d207b20616273203d20302e30312c206f72646572203d2022616e7922207d0a0a5b5b63617365735d5d0a6e616d65203d202266726f6d20612066696c65220a676976656e203d20227873203d206e702e6c6f61647478742827646174612f78732e637376272c2064656c696d697465723d272c2729220a63616c6c203d2022736f6c766528787329220a72657475726e73203d20227873202b207873220a0a5b5b63617365735d5d0a6e616d65203d20226e6f742061206c697374220a63616c6c203d2022736f6c7665284e6f6e6529220a726169736573203d2022547970654572726f72220aac73746174656d656e742e6d64c4aa52657475726e2065616368206e756d626572206475626c65643a202479203d203278242e0a0a606060706c6f740a7469746c65203d202254776963652078220a78203d205b2d322c20325d0a79203d205b2d342c20345d0a637572766573203d205b7b206c6162656c203d20223278222c2079203d202232202a2078222c207374796c65203d202264617368656422207d5d0a6060600a0a4b656570207468656972206f726465722e0aab736f6c7574696f6e2e7079c43b64656620736f6c7665287873293a0a2020202023205374657020310a2020202072657475726e205b78202b207820666f72207820696e2078735d0aaa737461727465722e7079c41d64656620736f6c7665287873293a0a2020202072657475726e2078730ab36d697374616b65732f737175617265732e7079c44f222222596f7520737175617265642065616368206e756d6265722e2222220a0a0a64656620736f6c7665287873293a0a2020202072657475726e205b78202a207820666f72207820696e2078735d0aab646174612f78732e637376c40c302e352c2d312e32352c380aab6c6573736f6e2e746f6d6cc5015f68696e7473203d205b2254616b65206f6e65206e756d62657220617420612074696d652e222c202241646420697420746f20697473656c662e225d0a7374657073203d205b224164642065616368206e756d62657220746f20697473656c662e225d0a70697466616c6c73203d205b226032202a2078736020726570656174732061206c6973742e225d0a0a5b676c6f73736172795d0a646f75626c65203d20225477696365206173206d7563682e220a0a5b5b7175697a5d5d0a7175657374696f6e203d20225768617420697320747769636520333f220a63686f69636573203d205b2236222c202239225d0a616e73776572203d202236220a6578706c616e6174696f6e203d202249742069732033202b20332e220a0a5b706c6f745d0a63616c6c203d2022736f6c766528787329220a78203d205b2d322c20325d0a706f696e7473203d20350a6c6162656c73203d205b22646f75626c6564225d0a', '\x8ca6666f726d617401a57469746c65a8446f75626c696e67a973746174656d656e74d9aa52657475726e2065616368206e756d626572206475626c65643a202479203d203278242e0a0a606060706c6f740a7469746c65203d202254776963652078220a78203d205b2d322c20325d0a79203d205b2d342c20345d0a637572766573203d205b7b206c6162656c203d20223278222c2079203d202232202a2078222c207374796c65203d202264617368656422207d5d0a6060600a0a4b656570207468656972206f726465722e0aa773746172746572bd64656620736f6c7665287873293a0a2020202072657475726e2078730aa56e616d657391a5736f6c7665a66c696d69747382ab6370755f7365636f6e6473cb4014000000000000aa6d656d6f72795f6d6962cd012ca563617365739488a46e616d65ae776f726b6564206578616d706c65a463616c6cb0736f6c7665285b312c20322c20335d29a564726177739183a6696e70757473c40180a87769746868656c64c40180a86578706563746564c40493020406a6726169736573c0a776697369626c65c3a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3e112e0be826d695a372656ccb3e7ad7f29abcaf48a56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65a5647261776ea463616c6ca9736f6c766528787329a564726177739283a6696e70757473c40d81a27873945b35cd01c3cd0125a87769746868656c64c40881a5737061726507a86578706563746564c40a94ccb66acd0386cd024a83a6696e70757473c40f81a2787394cd03e5cca7cd028dcc96a87769746868656c64c40881a5737061726507a86578706563746564c40d94cd07cacd014ecd051acd012ca6726169736573c0a776697369626c65c2a6706f696e7473cb4000000000000000a468696e74b3547279206c6172676572206e756d626572732ea7636f6d7061726584a3616273cb3f847ae147ae147ba372656ccb3e7ad7f29abcaf48a56f72646572a3616e79a57479706573a56c6f6f736588a46e616d65ab66726f6d20612066696c65a463616c6ca9736f6c766528787329a564726177739183a6696e70757473c42881a2787394c70006a33c66389103c418000000000000e03f000000000000f4bf0000000000002040a87769746868656c64c40180a86578706563746564c42494c70006a33c66389103c418000000000000f03f00000000000004c00000000000003040a6726169736573c0a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3e112e0be826d695a372656ccb3e7ad7f29abcaf48a56f72646572a56578616374a57479706573a56c6f6f736588a46e616d65aa6e6f742061206c697374a463616c6cab736f6c7665284e6f6e6529a564726177739183a6696e70757473c40180a87769746868656c64c40180a86578706563746564c0a6726169736573a9547970654572726f72a776697369626c65c2a6706f696e7473cb3ff0000000000000a468696e74c0a7636f6d7061726584a3616273cb3e112e0be826d695a372656ccb3e7ad7f29abcaf48a56f72646572a56578616374a57479706573a56c6f6f7365a7636865636b6572c0a86d697374616b65739183a46e616d65a773717561726573a6616476696365b8596f7520737175617265642065616368206e756d6265722ea86661696c757265739484a46472617700a776657264696374a577726f6e67a576616c7565c40493010409a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c41194cd2059cd0af9ce00031a89ce00014f59a9657863657074696f6ec084a46472617700a776657264696374a577726f6e67a576616c7565c41c93cb3fd0000000000000cb3ff9000000000000cb4050000000000000a9657863657074696f6ec0c0a66c6573736f6e86a8676c6f737361727981a6646f75626c65ae5477696365206173206d7563682ea568696e747392ba54616b65206f6e65206e756d62657220617420612074696d652eb141646420697420746f20697473656c662ea8736f6c7574696f6e83a4636f6465d93b64656620736f6c7665287873293a0a2020202023205374657020310a2020202072657475726e205b78202b207820666f72207820696e2078735d0aa5737465707391ba4164642065616368206e756d62657220746f20697473656c662ea870697466616c6c7391b86032202a2078736020726570656174732061206c6973742ea47175697a9184a87175657374696f6eb05768617420697320747769636520333fa763686f6963657392a136a139a6616e7377657200ab6578706c616e6174696f6eac49742069732033202b20332ea4706c6f7484a463616c6ca9736f6c766528787329a2787395cbc000000000000000cbbff0000000000000cb0000000000000000cb3ff0000000000000cb4000000000000000a66c6162656c7391a7646f75626c6564a865787065637465649195cbc010000000000000cbc000000000000000cb0000000000000000cb4000000000000000cb4010000000000000a36c6162c0a87061636b6167657390a6666f7262696483a56c6f6f7073c2a7696d706f72747391aa73746174697374696373a56e616d657393ae6e756d70792e6d756c7469706c79a42e646f74a140');
INSERT INTO public.exercises VALUES (8, 1, 'sigmoid-relu', '66952c344546de927ba49c961bdb82adcd3aeabd4a648ac76871cc5149cd3142', 0, NULL, 10, true);
INSERT INTO public.exercises VALUES (14, 2, 'line', NULL, 1, NULL, 10, true);
INSERT INTO public.exercises VALUES (13, 2, 'double', NULL, 0, 1, 10, false);
INSERT INTO public.extensions VALUES (1, 3, '2199-01-01 00:00:59.999999+00', NULL, 1);
INSERT INTO public.extensions VALUES (1, 5, '2199-01-01 00:00:59.999999+00', NULL, 1);
INSERT INTO public.hint_openings VALUES (8, 13, 1, '2027-01-02 16:21:24.481199+00');
INSERT INTO public.jobs VALUES (8, 7, NULL, 5, 16, NULL, '2027-01-02 16:21:24.992079+00', 0, 1, 0, NULL, 0);
INSERT INTO public.lti_courses VALUES (1, 1, 'deployment-1', 'course-1', 2, 'Course 1', NULL, 'http://127.0.0.1:36299/columns', NULL);
INSERT INTO public.lti_deployments VALUES (1, 1, 'deployment-1');
INSERT INTO public.lti_keys VALUES ('mqvgd1-ef8gPvpJTg2Oyt4TyxMFw79jPBZo4Rv86F-c', '-----BEGIN PRIVATE KEY-----
MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQCpa4hvl0+nUpDW
hfJxXmrLx5wNl2EVEe/Yx9X9iZK9vtgNbshZVYOExYYMVe/VJANj3KOGaWpjLPpZ
2GImDLqLxJCG+u8/eXK53CudzxP9JwbyolGV7I5pZIXIkhu51XBzbR9T9I282qZN
SeuicJRgYl6FCiVQX1dblzFzXnaq3HOOtkYnJO4E7N+SUsCYsW05km2ajoRUuPbF
Ho4Kf7RcNffxunu+bUp5K2T7z87mrUr3Yc+DHfuyPVyE5vZzkCMncxlnUl/2WSqr
dh6O9etVj0txj+mRqjnlMnVAX3vsoJBqfUGupzOVO00LtvTeRT7Lx0v932cySxng
HJh5CYbrAgMBAAECggEAEiWiXxrs3XDSx8+1g4mH/0ePF8ZDuq80VYWOOSfqb72d
7yO90mfTpxNF7lNUKwHpBQzQopNEYdbNrXWn3wh/q3yaDdiaFjP1jc1KCg9wxi3P
KN/Ub65/e0WDrlNheeXQCOUYNR9zASwbIm3iZKtnZpg9efBMxTpOeqaMFZ35hbKG
SpJon+nlUU/3gqtdfL9LQ3yzQioDTmBPcEDckLic1yfMHGug1/I5Z/X1asVgpExh
RL7b34kyUGuBwWVfEs6zjgWoEh52GB9I2uTTwc+dZJILJ5c+M3G237+qNgMT0pdg
9UbszgIMrIT+gwg30zimv7kkSd9D1lcKiqaZr/GOoQKBgQDfbPjCLBZORYIae8le
BPkQZTCVSPnF2Gy4Hmv/NUvVixzXf0QG72svMQw/thjnpmuZS0Da2XvG47tqPhqs
eheH4BRXBPw8UpZY5h42rYmFPFU3aZELXYf+w1BmHMb7/XLa+WH1gYYOy/BHT1u9
DUgzWbqHKNmpqPNpqsMuaSHKCwKBgQDCHuHlwIf5sE8ULSIYec+8/3bqI2cLaCnG
5+Q6YDG9psQMkfTTrXxJQuGaovPhlHLR+PNBwQNhiWBukDpc61LZTxf7xl4Iacf5
cp76Ayeve9z9xMU2o1cXkK2EImmBJMwsSrEWWhBAmMc82asVEg+BNi92NmPq7et/
cxpTBlwioQKBgGvp0ETI0oU/oVV1UI9uy3WVyl9wfeOHYwuS9gqwDU65AFc9ivfm
j9idUhM7us+4W+QQquSJgvVPbWglUvDXj6H7Ixfcuo/QO/n4O8OhEfkeaPJ4tKvO
oy7z21NWtu1jPyRwq1XPF5bx/b4ToHWxgpv6zNMXcfo2NktlRRyXftB9AoGADVBu
8AIvkVmdYuXhk8ovDGh9MHvzIl4nl2PqTHKylq5sfew43ZflkWTL8n5AufUjlvE7
RgRGBheVDKBJ0Hu3d/4rx/IIGw2eUKai7sTuoOOe+azYVfIIFC6xKAHwOJJciqEo
2j6dJMEV0T+gs1ZEx/j+cl4ypjdhUqGDabRi92ECgYEAzwMfrai9Jay8VQrPIV23
g7DFYylmIFVFD7PWRufxmyUvJTascDIwh1tjjOmzZjxz9T6GjP09XdpG9f+Eii9e
IaWV5JcC3S+5xJtGObkZA7wveFQNAM4ZNbygbtfs2RrYy6S5Yrjd0osLKDYaMzZP
/0g7ZMpwBeJ7/nJZsPi7H98=
-----END PRIVATE KEY-----
', '2027-01-02 16:21:24.493694+00', NULL);
INSERT INTO public.lti_line_items VALUES (1, 1, 'http://127.0.0.1:36299/columns/column-1', 13, NULL);
INSERT INTO public.lti_platforms VALUES (1, 'Campus LMS', 'http://127.0.0.1:36299', 'client-1', 'http://127.0.0.1:36299/authorize', 'http://127.0.0.1:36299/token', NULL, 'http://127.0.0.1:36299/keys', 'http://127.0.0.1:36299', false, '[{"e": "AQAB", "kid": "PBzGcdeLXrAPoVhS13Ykk4x-sIHzyPPAdzjhiVmqWfE", "kty": "RSA", "n": "1XKNK3f6drV8SGMxUdpCFruZVvPD8pg7tGkPjjUymYCmnLwdA0-0l2PTqW-CsKYfhd_SgnzCdp7BmSIbZ_FBDfFmGJtlyqaQxTLh6CqYC2mb8WclLJSYV8spOY71pHMLK6Hh50NLD7o1TfaxkSL7ODrJOJPaueJAiWf7seLYJob6XXoq6bEOJmfYRKOhxkhuPsTmawjW53ZFxMh4Qoq55SQOxh-GRmcGavRN4gSoHaqPXxIygFgqKXmMb7Rk3QWkPmMJ2TmXPcm6AkGOOkD6p9LutA6fZBGe06nIerV9PTamuB-r8lDGzcbYLvYJad5VMCDAKSxbBlQcIT4gl3d1Ww"}]', '2027-01-02 16:21:24.574466+00');
INSERT INTO public.lti_tickets VALUES ('613fc7115655d0a9d9abb774c4886bca4698aae1745bb2dfac0af1d755248422', 'true', '2027-01-02 16:41:24.585654+00');
INSERT INTO public.lti_tickets VALUES ('38aa4d05abc6b49636d996587c82ba39eceb3dc7677ac3717f3a6aa04159e1d3', 'true', '2027-01-02 16:41:24.84942+00');
INSERT INTO public.lti_users VALUES (2, 1, 'teacher-1', 8, false, false);
INSERT INTO public.lti_users VALUES (3, 1, 'student-five', 9, true, false);
INSERT INTO public.marks VALUES (3, 13, 1, 1, false, 3, 0, 2, '2027-01-02 16:21:23.546972+00');
INSERT INTO public.marks VALUES (4, 13, 0.8, 0.8, false, 4, 2, 1, '2027-01-02 16:21:23.576101+00');
INSERT INTO public.marks VALUES (6, 13, 0.75, 0.16, true, 5, 2, 1, '2027-01-02 16:21:24.008758+00');
INSERT INTO public.marks VALUES (9, 13, 0.8, 0.8, false, 6, 2, 1, '2027-01-02 16:21:24.9695+00');
INSERT INTO public.overrides VALUES (6, 13, 0.75);
INSERT INTO public.results VALUES (1, 1, 13, 'failed', 0.25, '2027-01-02 16:21:23.14857+00', '\x78019554b18ed34010cd27f009535ea460d94e1c3912e2ee0f68ae41568a8d3d49acacbd66779de43a908002aa93a03fa124be8084105c711205084a37b4f7177c02b349eccb810e418ac4999d79f3dedb193f2fa628a338d4ab218b39464b150a89e5e18fc6e65324a8141be1e54391837a94338911200bc790e6c900a5b50c9942f5eae5226509be9f093931097396641c8b69ace201c7ef558fe54c8a74b4ca449c6a551efebcd9e3eabe127c8a0781d302b705ed7e1324ea5ca684e800d310d8fd160c720d6a2c721eed4ec1053d4689d62a4eb35cabc78b9071fee177ac739c67186a8cd60181775ad0ed9f57f06bd39242bd7e9149e286d1d94a65125974f5c00531843620c704893544f17048bae1788c407295069452488815b45b1b962eb19c1946861768c151b2344493615b5ba3969164b3b4f2e7db3ffad3dc6a9aab3d6318f09838e831f9c3593851e0d85d6b3126159f8ee509c5e408e5eeb654e5d1933773f531e8916a8f48773ce378afdddf38b7aebbd4965d048e4fa611327964d393e7efb9f739f05ddf20f8768fbeed76c7a67fbee777f6fc7cb11990774329126030a451fb5ff5f76a5ed763615baef797c9702cfbe66c18dd974c4a767210d896d782bb0e211059cbee376f535f15101a15b8a6cce99a827a7e2e08ccc03896d735bfdd0e1dd7a3f46c23fd6d2a342937b7f587f255c694c2e8b6c5385b645ce8a7c4fd75f975bb338df2cb6e7bca5da051ef5379b40bad381b2057a74524725ac3a8becf53c2b9b34dba06ac71aaf2f2689753eba4ba2a76ddadaeabf6b9ce291212cb26586c5f1cea176d238ace');
INSERT INTO public.results VALUES (2, 1, 15, 'failed', 0.2, '2027-01-02 16:21:23.468711+00', '\x78018554cd6ed34010ee23f008736ca560d94e1c3912a27d032ebd202b878d3d49acaebd6677dda4379080039c2ac1014e154ae2062484a0874a1c4070427e82be058fc06c623b8152f0c13fb333df7cdfb7b37e5a1ca38ce2502f862ce618cd55282496fb3f5e99eb7591a0526c8497f7450eea41ce2446802c1c439a270394d63c640ad58be7b39425f87e22e4914998b224e3581cc72a1e70fc5ef7984fa448478b4cc4a956e5fecf9dd555f7b8baab043fc6ddc06981db82767f0f24ea5ca684e800d310d8fd160c720d6a2c721e55abe0821ea3446b11a759aed5c359c838fff027d6394e330c3546cb80c03b2de8f6cf6bf8a56949a15ebfc82471c3e86ca132892cbabae78218421b906382c41aa2783824dd70384620b94a034a2924c40adaad154b97584e0c23c30bb4e028591aa2c9b0adb551f348b2495afbf3edeffe1cacedd969fcd95b6b9aaa2d6318f09838e831f9c35978a4c0b1bbd66c4c2a3e1dca138ac911ca6ab754edd1a33753f531e8916a8f48773ce378afdd5f39b76cba34965d048e4fa611327964d39be76fb9f739f05ddf20f8768fee76bb63d397eff99d2d3f9fad06e4dd508a04180c69d4fea3feda74dc69786dc6c2b65cef1f93e158f6efb361745f3229d9c96e605b5e0b6e3b8440642dbbbf7793faba80d0a8c035654ed71434f373416006c6b1bcae79763bb4dc8cd29395f4b7a9d0a4dcecd635e58b8c2985d14d07e36c9671a11f13f797e5d76a28ca2fd5e929abc04e739eca832ab4e06c805c9d1691c8e91846cd7e9e12cead75d206b0c1a9cbcb832aa7d14975756cd3ada9ab77acc9291212cb8eb058ff38d42f2c648d6f');
INSERT INTO public.results VALUES (3, 2, 15, 'invalid', NULL, '2027-01-02 16:21:23.522119+00', '\x780115c9b10dc2400c0550b1c9efd221a5cd26948efd854e0a76743e2216a0678844b7066b641bc46bdfbb6fac56b4f5e29b2cc58ed4a8fcf60733e5ce73bcc5b342c30815f76898894a318463294e8c13f85aa98d86611aae874a323ffb3f2f3f924d259c');
INSERT INTO public.results VALUES (4, 3, 15, 'passed', 1, '2027-01-02 16:21:23.544668+00', '\x78019591cd4a03311485fb083e42960a83a016b78ecf51ba4827b712cc242137339da50bbb7157d07d91f9a90a22f8008a2ef3327d048799cc545a8a985d0ef77e9c73eebc4ac1301ed9525344600546ca80bb580f9a57c58048afe0fd52083224114540d24e1e17cdeffe2e973486d79932d7c0086434d602aa94239f08f8dec2975a71697187bf2cb9d489c59b3ca242bca112291c8e4e02721a90b3f1d10a320d9105f634aa856140cec72b033631f2b7546953c3812de78da582193a939d93af3d4ec236e8a04bea975fa646c5849229df84d987d82ecb239ea5b2354170b47f99d821e45a287bfb98e183fbf406dd87bf89f3c2a06fd1855e2a059d80c045c55452b7cffade1635e7a01dda007b4eb7ee423fd397fbcfbd1f3692cf44');
INSERT INTO public.results VALUES (5, 4, 15, 'passed', 1, '2027-01-02 16:21:23.570554+00', '\x78019591cd4a03311485fb083e42960a83a016b78ecf51ba4827b712cc242137339da50bbb7157d07d91f9a90a22f8008a2ef3327d048799cc545a8a985d0ef77e9c73eebc4ac1301ed9525344600546ca80bb580f9a57c58048afe0fd52083224114540d24e1e17cdeffe2e973486d79932d7c0086434d602aa94239f08f8dec2975a71697187bf2cb9d489c59b3ca242bca112291c8e4e02721a90b3f1d10a320d9105f634aa856140cec72b033631f2b7546953c3812de78da582193a939d93af3d4ec236e8a04bea975fa646c5849229df84d987d82ecb239ea5b2354170b47f99d821e45a287bfb98e183fbf406dd87bf89f3c2a06fd1855e2a059d80c045c55452b7cffade1635e7a01dda007b4eb7ee423fd397fbcfbd1f3692cf44');
INSERT INTO public.results VALUES (6, 5, 15, 'failed', 0.2, '2027-01-02 16:21:23.596747+00', '\x780185534d6fd34010ed4fe027ccb19562cb4948d44a48ed850337247ab372d8d893c4eac66bedae93f416247a012e95e00002a942f96801215438f4560427e45fd06b7f013f81d9adbd6d29505f6ccdcc7b7eefedecde7284324e22bde8b184633c579190586cfe7c659ed7cb212ac5fa78f6e0916652c338d103d00384882984f3e99bb1903b18034ed830e3783e7debc37d62dc8511e339c280293b3e9622ed834afaa93f3750f5e2f92c6543fc741dbf1c252ae972fc51a99a5be0221349aa55b1f96bc53e4ed5a6127c84ab61bd068d1a343b6b2051e73225455e03988630e8d4a09b6b500391f3b86c43c38892e82f9234cbb59ace22c6f9e73fc90e719261a4313e0a89fd6e0dda9dc38aff63e851cda3a2d7ee2c3349fa303e58a84c228bcf1e3641f4a009c87188a41ce2a4d743e9c33645479695069452484814d489c7286d90d2b1516503d382a3646984662430a1e50a4f6f89f699cd741e4b364eab28bfff3dcaad8b24575c946b17ee27ea4a860c784252f580f47116ed90d8a0edcf0664f6cb369d3167b28f12d27cd845a9aa341fbf9ba8e37083cea4d5a4d85ae670369a1d9bf191fb8b0bf76b585fa70888b9061b017db5d6afe47c127ab6edd9be67073c33e1327f6a4d7fe8493104063d5ae25bacdfd8a27b4ed495f5a9fbc17f16c874afad90317dc2a464bbab61e0b7682dea7e835eeb7ed059fb97f50a406c04681858bd6d006ecd8ec9be69da9e679bcef89e35fe3e159a7c9b83bae17b9131a530fed7f53998655ce827a4fc65f1addc87e2b4bc6345595871b7aed82a4b0bcebac8d5fe3216395dd6d81de53ef1dcb918ba24743c15bcd82a679c4bc25535f793625a022f992aeedfebeea824');
INSERT INTO public.results VALUES (7, 6, 16, 'passed', 1, '2027-01-02 16:21:24.960597+00', '\x78019591cd4a03311485fb083e42960a83a016b78ecf51ba4827b712cc242137339da50bbb7157d07d91f9a90a22f8008a2ef3327d048799cc545a8a985d0ef77e9c73eebc4ac1301ed9525344600546ca80bb580f9a57c58048afe0fd52083224114540d24e1e17cdeffe2e973486d79932d7c0086434d602aa94239f08f8dec2975a71697187bf2cb9d489c59b3ca242bca112291c8e4e02721a90b3f1d10a320d9105f634aa856140cec72b033631f2b7546953c3812de78da582193a939d93af3d4ec236e8a04bea975fa646c5849229df84d987d82ecb239ea5b2354170b47f99d821e45a287bfb98e183fbf406dd87bf89f3c2a06fd1855e2a059d80c045c55452b7cffade1635e7a01dda007b4eb7ee423fd397fbcfbd1f3692cf44');
INSERT INTO public.secrets VALUES ('bundled_course', '{"course_id":1,"title":"Starter course","page_digest":"faab7c834da6c7a901d93f9a2de4c5f68ef4bd1e232b690a69646784cc6bf0e3","positions":{"elu":4,"image-to-vector":8,"normalize-rows":9,"numpy-relu":7,"relu-lab":11,"relu6":1,"sigmoid-gradient":6,"sigmoid-relu":0,"softmax":10,"softplus":5,"softsign":2,"tanh":3}}');
INSERT INTO public.secrets VALUES ('secret_key', 'c4bb86c3d1c427103c344c4189eb2f1e7bd5d47e446fcec2a3d811736110e578');
INSERT INTO public.sign_ins VALUES ('b621e5ce5c416014a28dc9ce7dc4eb551bda37c61f7fb1e5f00764472d333d1a', 1, '2199-01-01 00:00:00+00', NULL, NULL, NULL);
INSERT INTO public.sign_ins VALUES ('61483cefca75e6338c389c5f91d19ce9eeb90bea4395aa75191f2299ee76ebfe', 2, '2199-01-01 00:00:00+00', NULL, NULL, NULL);
INSERT INTO public.sign_ins VALUES ('82fcb1bb2635fd703de9b69de4fd576ff4e49e767d6b2ec2127afe8ec416e705', 3, '2199-01-01 00:00:00+00', NULL, NULL, NULL);
INSERT INTO public.sign_ins VALUES ('7dbe16e7668792b66c0c27844a56526c834c17621add2d23838b5c0be449b641', 8, '2199-01-01 00:00:00+00', NULL, NULL, NULL);
INSERT INTO public.sign_ins VALUES ('da3b8aa85bdde7906c8b6474c934957f96a0c96923e6c27c94d565cda71b4c4e', 10, '2199-01-01 00:00:00+00', 2, 'instructor', NULL);
INSERT INTO public.sign_ins VALUES ('43d746236278bd05751922b84f539e4583c2fcd7cca3f9b01263b127db0ee8b5', 11, '2199-01-01 00:00:00+00', 2, 'student', NULL);
INSERT INTO public.submissions VALUES (1, 'a90802389a78cdc29492a875f74ac6f3', 3, 13, '2027-01-02 16:21:23.11045+00', NULL, NULL, false, 2, 'failed', 0.2, '\x64656620736f6c7665287873293a0a2020202072657475726e205b78202a207820666f72207820696e2078735d0a');
INSERT INTO public.submissions VALUES (2, 'c5475a81bcd2b26419dac896481471da', 3, 13, '2027-01-02 16:21:23.497898+00', NULL, NULL, false, 3, 'invalid', NULL, '\x64656620736f6c7665287873290a2020202072657475726e2078730a');
INSERT INTO public.submissions VALUES (3, '57afd608bc27f07ae334243ecc2165be', 3, 13, '2027-01-02 16:21:23.503178+00', '9539ae29ed8584d19e8d78404d1c81c8dfcca3e8c164b4930cc85e298e2268d0', 'b56d3305c68585b1ce3b3230a0a9f396a6263448efd50c4cc0b8ca1999cb2f3f', false, 4, 'passed', 1, '\x64656620736f6c7665287873293a0a2020202072657475726e205b32202a207820666f72207820696e2078735d0a');
INSERT INTO public.submissions VALUES (4, '58af22ccbd6c7f67757b106aafa12caa', 4, 13, '2027-01-02 16:21:23.508838+00', NULL, NULL, false, 5, 'passed', 1, '\x64656620736f6c7665287873293a0a2020202072657475726e205b32202a207820666f72207820696e2078735d0a');
INSERT INTO public.submissions VALUES (5, '98364a2cd1d3fb5d4f137e8cd7b9fae1', 6, 13, '2027-01-02 16:21:23.513288+00', NULL, NULL, false, 6, 'failed', 0.2, '\x64656620736f6c7665287873293a0a2020202072657475726e205b2d32202a207820666f72207820696e2078735d0a');
INSERT INTO public.submissions VALUES (6, '73a9bef499bbf4dc7bd2a4f2c8af5bd9', 9, 13, '2027-01-02 16:21:24.933976+00', 'b6261d500107a0b38342bc57a0be858528cf78329a473deca25e90f4c764d04d', '7b8c1253909eeae5e649a5565efe4fe4498d6cb0c9a4bc8583f9a63e3a2ab150', false, 7, 'passed', 1, '\x64656620736f6c7665287873293a0a2020202072657475726e205b32202a207820666f72207820696e2078735d0a');
INSERT INTO public.submissions VALUES (7, 'd7a56d3cfcf9a44dc716691acdaba1b8', 5, 13, '2027-01-02 16:21:24.989408+00', NULL, NULL, false, NULL, NULL, NULL, '\x64656620736f6c7665287873293a0a2020202072657475726e205b32202a207820666f72207820696e2078735d0a');
INSERT INTO public.symptoms VALUES (1, '["worked example", "drawn", "from a file"]', 'squares', '34c3e86509b0b001');
INSERT INTO public.symptoms VALUES (2, '["worked example", "drawn", "from a file"]', 'squares', '34c3e86509b0b001');
INSERT INTO public.symptoms VALUES (3, '[]', NULL, '81e60a684e3f69b8');
INSERT INTO public.symptoms VALUES (6, '["worked example", "drawn", "from a file"]', NULL, '17e72d013b8425ed');
INSERT INTO public.users VALUES (1, 'Admin One', 'admin-1@example.edu', '$argon2id$v=19$m=65536,t=3,p=4$3sfWBHcJbsQ0ZoqDav6Elw$Y6XVix5glXT7W1A3vPsmoRxW5WD7FlCDE2t1Q+Yn6xE', true, false, '2027-01-02 16:21:19.558144+00');
INSERT INTO public.users VALUES (2, 'Instructor One', 'instructor-1@example.edu', '$argon2id$v=19$m=65536,t=3,p=4$YD3QlAaSEGaLucD+BwpgYA$0XlHkufvXMsosyxDoF5ygPszcgPL5uMwl+fvIwSsW4c', false, false, '2027-01-02 16:21:20.168854+00');
INSERT INTO public.users VALUES (3, 'Assistant One', 'assistant-1@example.edu', '$argon2id$v=19$m=65536,t=3,p=4$SJAsttmTE25/CKh7sD9dhg$JMcOx6vUyC2//jQ+zSETaaxZDKvhdK1eM8DBJNlnNaM', false, false, '2027-01-02 16:21:20.669219+00');
INSERT INTO public.users VALUES (5, 'Student Two', NULL, NULL, false, false, '2027-01-02 16:21:20.971271+00');
INSERT INTO public.users VALUES (6, 'Student Three', NULL, NULL, false, false, '2027-01-02 16:21:20.98318+00');
INSERT INTO public.users VALUES (7, 'Student Four', NULL, NULL, false, false, '2027-01-02 16:21:20.995531+00');
INSERT INTO public.users VALUES (8, 'Student One', 'student-1@example.edu', '$argon2id$v=19$m=65536,t=3,p=4$xN0da+c8T6xmzVCabB+MaQ$N53Gn/O9LwRvIwNbA/QHHom+xRg9kHef1mUhdXdKcy4', false, false, '2027-01-02 16:21:21.321+00');
INSERT INTO public.users VALUES (10, 'Teacher 1', NULL, NULL, false, false, '2027-01-02 16:21:24.695057+00');
INSERT INTO public.users VALUES (11, 'Student Five', NULL, NULL, false, false, '2027-01-02 16:21:24.855421+00');
INSERT INTO public.webhooks VALUES (1, 2, 'http://127.0.0.1:36299/hook', 'whsec_/T/rPJJQt5dKm1KLaWNjIaRhtV71W3vq/YCamp6SW3k=', '["submission.graded"]', NULL, '2027-01-02 16:21:24.94926+00');
SELECT pg_catalog.setval('public.api_tokens_id_seq', 4, true);
SELECT pg_catalog.setval('public.assignments_id_seq', 1, true);
SELECT pg_catalog.setval('public.audit_entries_id_seq', 42, true);
SELECT pg_catalog.setval('public.courses_id_seq', 3, true);
SELECT pg_catalog.setval('public.deliveries_id_seq', 2, true);
SELECT pg_catalog.setval('public.enrolments_id_seq', 9, true);
SELECT pg_catalog.setval('public.exercise_versions_id_seq', 16, true);
SELECT pg_catalog.setval('public.exercises_id_seq', 14, true);
SELECT pg_catalog.setval('public.invitations_id_seq', 3, true);
SELECT pg_catalog.setval('public.jobs_id_seq', 8, true);
SELECT pg_catalog.setval('public.lti_courses_id_seq', 1, true);
SELECT pg_catalog.setval('public.lti_deployments_id_seq', 1, true);
SELECT pg_catalog.setval('public.lti_line_items_id_seq', 1, true);
SELECT pg_catalog.setval('public.lti_platforms_id_seq', 1, true);
SELECT pg_catalog.setval('public.lti_refusals_id_seq', 1, false);
SELECT pg_catalog.setval('public.lti_users_id_seq', 3, true);
SELECT pg_catalog.setval('public.regrades_id_seq', 1, true);
SELECT pg_catalog.setval('public.results_id_seq', 7, true);
SELECT pg_catalog.setval('public.runs_id_seq', 1, false);
SELECT pg_catalog.setval('public.sign_in_tries_id_seq', 4, true);
SELECT pg_catalog.setval('public.submissions_id_seq', 7, true);
SELECT pg_catalog.setval('public.users_id_seq', 11, true);
SELECT pg_catalog.setval('public.webhooks_id_seq', 1, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.aliases
    ADD CONSTRAINT pk_aliases PRIMARY KEY (course_id, external_id);
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT pk_api_tokens PRIMARY KEY (id);
ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT pk_assignments PRIMARY KEY (id);
ALTER TABLE ONLY public.audit_entries
    ADD CONSTRAINT pk_audit_entries PRIMARY KEY (id);
ALTER TABLE ONLY public.comments
    ADD CONSTRAINT pk_comments PRIMARY KEY (submission_id);
ALTER TABLE ONLY public.course_passwords
    ADD CONSTRAINT pk_course_passwords PRIMARY KEY (user_id);
ALTER TABLE ONLY public.courses
    ADD CONSTRAINT pk_courses PRIMARY KEY (id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT pk_deliveries PRIMARY KEY (id);
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT pk_drafts PRIMARY KEY (user_id, exercise_id);
ALTER TABLE ONLY public.enrolments
    ADD CONSTRAINT pk_enrolments PRIMARY KEY (id);
ALTER TABLE ONLY public.exercise_drafts
    ADD CONSTRAINT pk_exercise_drafts PRIMARY KEY (course_id, slug);
ALTER TABLE ONLY public.exercise_versions
    ADD CONSTRAINT pk_exercise_versions PRIMARY KEY (id);
ALTER TABLE ONLY public.exercises
    ADD CONSTRAINT pk_exercises PRIMARY KEY (id);
ALTER TABLE ONLY public.extensions
    ADD CONSTRAINT pk_extensions PRIMARY KEY (assignment_id, enrolment_id);
ALTER TABLE ONLY public.hint_openings
    ADD CONSTRAINT pk_hint_openings PRIMARY KEY (user_id, exercise_id, number);
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT pk_invitations PRIMARY KEY (id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT pk_jobs PRIMARY KEY (id);
ALTER TABLE ONLY public.keyed_requests
    ADD CONSTRAINT pk_keyed_requests PRIMARY KEY (key_hash);
ALTER TABLE ONLY public.launch_links
    ADD CONSTRAINT pk_launch_links PRIMARY KEY (token_hash);
ALTER TABLE ONLY public.lti_courses
    ADD CONSTRAINT pk_lti_courses PRIMARY KEY (id);
ALTER TABLE ONLY public.lti_deployments
    ADD CONSTRAINT pk_lti_deployments PRIMARY KEY (id);
ALTER TABLE ONLY public.lti_keys
    ADD CONSTRAINT pk_lti_keys PRIMARY KEY (kid);
ALTER TABLE ONLY public.lti_line_items
    ADD CONSTRAINT pk_lti_line_items PRIMARY KEY (id);
ALTER TABLE ONLY public.lti_platforms
    ADD CONSTRAINT pk_lti_platforms PRIMARY KEY (id);
ALTER TABLE ONLY public.lti_refusals
    ADD CONSTRAINT pk_lti_refusals PRIMARY KEY (id);
ALTER TABLE ONLY public.lti_tickets
    ADD CONSTRAINT pk_lti_tickets PRIMARY KEY (token_hash);
ALTER TABLE ONLY public.lti_users
    ADD CONSTRAINT pk_lti_users PRIMARY KEY (id);
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT pk_marks PRIMARY KEY (enrolment_id, exercise_id);
ALTER TABLE ONLY public.overrides
    ADD CONSTRAINT pk_overrides PRIMARY KEY (enrolment_id, exercise_id);
ALTER TABLE ONLY public.previewed_results
    ADD CONSTRAINT pk_previewed_results PRIMARY KEY (result_id);
ALTER TABLE ONLY public.regrades
    ADD CONSTRAINT pk_regrades PRIMARY KEY (id);
ALTER TABLE ONLY public.reset_links
    ADD CONSTRAINT pk_reset_links PRIMARY KEY (token_hash);
ALTER TABLE ONLY public.result_tallies
    ADD CONSTRAINT pk_result_tallies PRIMARY KEY (layout);
ALTER TABLE ONLY public.results
    ADD CONSTRAINT pk_results PRIMARY KEY (id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT pk_runs PRIMARY KEY (id);
ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT pk_secrets PRIMARY KEY (name);
ALTER TABLE ONLY public.setup_links
    ADD CONSTRAINT pk_setup_links PRIMARY KEY (token_hash);
ALTER TABLE ONLY public.sign_in_tries
    ADD CONSTRAINT pk_sign_in_tries PRIMARY KEY (id);
ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT pk_sign_ins PRIMARY KEY (token_hash);
ALTER TABLE ONLY public.submissions
    ADD CONSTRAINT pk_submissions PRIMARY KEY (id);
ALTER TABLE ONLY public.symptoms
    ADD CONSTRAINT pk_symptoms PRIMARY KEY (result_id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT pk_users PRIMARY KEY (id);
ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT pk_webhooks PRIMARY KEY (id);
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT uq_api_tokens_token_hash UNIQUE (token_hash);
ALTER TABLE ONLY public.courses
    ADD CONSTRAINT uq_courses_join_token UNIQUE (join_token);
ALTER TABLE ONLY public.courses
    ADD CONSTRAINT uq_courses_slug UNIQUE (slug);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT uq_deliveries_line_item_id_lms_user_id UNIQUE (line_item_id, lms_user_id);
ALTER TABLE ONLY public.enrolments
    ADD CONSTRAINT uq_enrolments_course_id_external_id UNIQUE (course_id, external_id);
ALTER TABLE ONLY public.enrolments
    ADD CONSTRAINT uq_enrolments_user_id_course_id UNIQUE (user_id, course_id);
ALTER TABLE ONLY public.exercises
    ADD CONSTRAINT uq_exercises_course_id_slug UNIQUE (course_id, slug);
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT uq_invitations_token_hash UNIQUE (token_hash);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT uq_jobs_run_id UNIQUE (run_id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT uq_jobs_submission_id UNIQUE (submission_id);
ALTER TABLE ONLY public.lti_courses
    ADD CONSTRAINT uq_lti_courses_platform_id_deployment_lms_id UNIQUE (platform_id, deployment, lms_id);
ALTER TABLE ONLY public.lti_deployments
    ADD CONSTRAINT uq_lti_deployments_platform_id_lms_id UNIQUE (platform_id, lms_id);
ALTER TABLE ONLY public.lti_line_items
    ADD CONSTRAINT uq_lti_line_items_linked_course_id_url UNIQUE (linked_course_id, url);
ALTER TABLE ONLY public.lti_platforms
    ADD CONSTRAINT uq_lti_platforms_issuer_client_id UNIQUE (issuer, client_id);
ALTER TABLE ONLY public.lti_users
    ADD CONSTRAINT uq_lti_users_linked_course_id_sub UNIQUE (linked_course_id, sub);
ALTER TABLE ONLY public.regrades
    ADD CONSTRAINT uq_regrades_exercise_id UNIQUE (exercise_id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT uq_runs_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.submissions
    ADD CONSTRAINT uq_submissions_idempotency_key UNIQUE (idempotency_key);
ALTER TABLE ONLY public.submissions
    ADD CONSTRAINT uq_submissions_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT uq_users_email UNIQUE (email);
CREATE INDEX ix_aliases_enrolment_id ON public.aliases USING btree (enrolment_id);
CREATE INDEX ix_api_tokens_course_id ON public.api_tokens USING btree (course_id);
CREATE INDEX ix_api_tokens_maker_id ON public.api_tokens USING btree (maker_id);
CREATE INDEX ix_assignments_course_id ON public.assignments USING btree (course_id);
CREATE INDEX ix_audit_entries_course_id ON public.audit_entries USING btree (course_id);
CREATE INDEX ix_audit_entries_enrolment_id ON public.audit_entries USING btree (enrolment_id);
CREATE INDEX ix_audit_entries_exercise_id ON public.audit_entries USING btree (exercise_id);
CREATE INDEX ix_audit_entries_user_id ON public.audit_entries USING btree (user_id);
CREATE INDEX ix_deliveries_course_id_queued_at_id ON public.deliveries USING btree (course_id, queued_at, id);
CREATE INDEX ix_deliveries_course_id_state_queued_at_id ON public.deliveries USING btree (course_id, state, queued_at, id);
CREATE INDEX ix_deliveries_destination_due_at_id ON public.deliveries USING btree (destination, due_at, id) WHERE (due_at IS NOT NULL);
CREATE INDEX ix_deliveries_enrolment_id ON public.deliveries USING btree (enrolment_id);
CREATE INDEX ix_deliveries_exercise_id ON public.deliveries USING btree (exercise_id);
CREATE INDEX ix_deliveries_lms_user_id ON public.deliveries USING btree (lms_user_id);
CREATE INDEX ix_deliveries_webhook_id ON public.deliveries USING btree (webhook_id);
CREATE INDEX ix_drafts_exercise_id ON public.drafts USING btree (exercise_id);
CREATE INDEX ix_exercise_versions_exercise_id ON public.exercise_versions USING btree (exercise_id);
CREATE INDEX ix_exercises_assignment_id ON public.exercises USING btree (assignment_id);
CREATE INDEX ix_extensions_enrolment_id ON public.extensions USING btree (enrolment_id);
CREATE INDEX ix_hint_openings_exercise_id ON public.hint_openings USING btree (exercise_id);
CREATE INDEX ix_invitations_course_id ON public.invitations USING btree (course_id);
CREATE INDEX ix_invitations_enrolment_id ON public.invitations USING btree (enrolment_id);
CREATE INDEX ix_invitations_issuer_id ON public.invitations USING btree (issuer_id);
CREATE INDEX ix_jobs_enrolment_id_lane_turn ON public.jobs USING btree (enrolment_id, lane, turn);
CREATE INDEX ix_jobs_lane_turn_id ON public.jobs USING btree (lane, turn, id);
CREATE INDEX ix_jobs_regrade_id ON public.jobs USING btree (regrade_id);
CREATE INDEX ix_keyed_requests_began_at ON public.keyed_requests USING btree (began_at);
CREATE INDEX ix_launch_links_enrolment_id ON public.launch_links USING btree (enrolment_id);
CREATE INDEX ix_launch_links_expires_at ON public.launch_links USING btree (expires_at);
CREATE INDEX ix_lti_courses_course_id ON public.lti_courses USING btree (course_id);
CREATE INDEX ix_lti_line_items_assignment_id ON public.lti_line_items USING btree (assignment_id);
CREATE INDEX ix_lti_line_items_exercise_id ON public.lti_line_items USING btree (exercise_id);
CREATE INDEX ix_lti_tickets_expires_at ON public.lti_tickets USING btree (expires_at);
CREATE INDEX ix_lti_users_enrolment_id ON public.lti_users USING btree (enrolment_id);
CREATE INDEX ix_marks_exercise_id ON public.marks USING btree (exercise_id);
CREATE INDEX ix_overrides_exercise_id ON public.overrides USING btree (exercise_id);
CREATE INDEX ix_previewed_results_regrade_id ON public.previewed_results USING btree (regrade_id);
CREATE INDEX ix_reset_links_user_id ON public.reset_links USING btree (user_id);
CREATE INDEX ix_results_submission_id ON public.results USING btree (submission_id);
CREATE INDEX ix_results_version_id ON public.results USING btree (version_id);
CREATE INDEX ix_runs_enrolment_id_received_at ON public.runs USING btree (enrolment_id, received_at);
CREATE INDEX ix_sign_in_tries_email_hash ON public.sign_in_tries USING btree (email_hash);
CREATE INDEX ix_sign_in_tries_lapses_at ON public.sign_in_tries USING btree (lapses_at);
CREATE INDEX ix_sign_ins_api_token_id ON public.sign_ins USING btree (api_token_id);
CREATE INDEX ix_sign_ins_user_id ON public.sign_ins USING btree (user_id);
CREATE INDEX ix_submissions_by_verdict ON public.submissions USING btree (exercise_id, verdict, received_at, id, enrolment_id) WHERE (verdict IS NOT NULL);
CREATE INDEX ix_submissions_enrolment_id_received_at ON public.submissions USING btree (enrolment_id, received_at);
CREATE INDEX ix_submissions_exercise_id_enrolment_id_received_at ON public.submissions USING btree (exercise_id, enrolment_id, received_at);
CREATE INDEX ix_submissions_exercise_id_received_at_id ON public.submissions USING btree (exercise_id, received_at, id);
CREATE INDEX ix_webhooks_course_id ON public.webhooks USING btree (course_id);
ALTER TABLE ONLY public.aliases
    ADD CONSTRAINT fk_aliases_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.aliases
    ADD CONSTRAINT fk_aliases_enrolment_id FOREIGN KEY (enrolment_id) REFERENCES public.enrolments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT fk_api_tokens_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT fk_api_tokens_maker_id FOREIGN KEY (maker_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT fk_assignments_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.audit_entries
    ADD CONSTRAINT fk_audit_entries_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.audit_entries
    ADD CONSTRAINT fk_audit_entries_enrolment_id FOREIGN KEY (enrolment_id) REFERENCES public.enrolments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.audit_entries
    ADD CONSTRAINT fk_audit_entries_exercise_id FOREIGN KEY (exercise_id) REFERENCES public.exercises(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.audit_entries
    ADD CONSTRAINT fk_audit_entries_user_id FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.comments
    ADD CONSTRAINT fk_comments_submission_id FOREIGN KEY (submission_id) REFERENCES public.submissions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.course_passwords
    ADD CONSTRAINT fk_course_passwords_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.course_passwords
    ADD CONSTRAINT fk_course_passwords_user_id FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT fk_deliveries_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT fk_deliveries_enrolment_id FOREIGN KEY (enrolment_id) REFERENCES public.enrolments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT fk_deliveries_exercise_id FOREIGN KEY (exercise_id) REFERENCES public.exercises(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT fk_deliveries_line_item_id FOREIGN KEY (line_item_id) REFERENCES public.lti_line_items(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT fk_deliveries_lms_user_id FOREIGN KEY (lms_user_id) REFERENCES public.lti_users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT fk_deliveries_webhook_id FOREIGN KEY (webhook_id) REFERENCES public.webhooks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT fk_drafts_exercise_id FOREIGN KEY (exercise_id) REFERENCES public.exercises(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT fk_drafts_user_id FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.enrolments
    ADD CONSTRAINT fk_enrolments_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.enrolments
    ADD CONSTRAINT fk_enrolments_user_id FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.exercise_drafts
    ADD CONSTRAINT fk_exercise_drafts_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.exercise_versions
    ADD CONSTRAINT fk_exercise_versions_exercise_id FOREIGN KEY (exercise_id) REFERENCES public.exercises(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.exercises
    ADD CONSTRAINT fk_exercises_assignment_id FOREIGN KEY (assignment_id) REFERENCES public.assignments(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.exercises
    ADD CONSTRAINT fk_exercises_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.extensions
    ADD CONSTRAINT fk_extensions_assignment_id FOREIGN KEY (assignment_id) REFERENCES public.assignments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.extensions
    ADD CONSTRAINT fk_extensions_enrolment_id FOREIGN KEY (enrolment_id) REFERENCES public.enrolments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hint_openings
    ADD CONSTRAINT fk_hint_openings_exercise_id FOREIGN KEY (exercise_id) REFERENCES public.exercises(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hint_openings
    ADD CONSTRAINT fk_hint_openings_user_id FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT fk_invitations_api_token_id FOREIGN KEY (api_token_id) REFERENCES public.api_tokens(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT fk_invitations_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT fk_invitations_enrolment_id FOREIGN KEY (enrolment_id) REFERENCES public.enrolments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT fk_invitations_issuer_id FOREIGN KEY (issuer_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT fk_jobs_enrolment_id FOREIGN KEY (enrolment_id) REFERENCES public.enrolments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT fk_jobs_regrade_id FOREIGN KEY (regrade_id) REFERENCES public.regrades(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT fk_jobs_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT fk_jobs_submission_id FOREIGN KEY (submission_id) REFERENCES public.submissions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT fk_jobs_version_id FOREIGN KEY (version_id) REFERENCES public.exercise_versions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.launch_links
    ADD CONSTRAINT fk_launch_links_api_token_id FOREIGN KEY (api_token_id) REFERENCES public.api_tokens(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.launch_links
    ADD CONSTRAINT fk_launch_links_enrolment_id FOREIGN KEY (enrolment_id) REFERENCES public.enrolments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.launch_links
    ADD CONSTRAINT fk_launch_links_exercise_id FOREIGN KEY (exercise_id) REFERENCES public.exercises(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lti_courses
    ADD CONSTRAINT fk_lti_courses_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lti_courses
    ADD CONSTRAINT fk_lti_courses_platform_id FOREIGN KEY (platform_id) REFERENCES public.lti_platforms(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lti_deployments
    ADD CONSTRAINT fk_lti_deployments_platform_id FOREIGN KEY (platform_id) REFERENCES public.lti_platforms(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lti_line_items
    ADD CONSTRAINT fk_lti_line_items_assignment_id FOREIGN KEY (assignment_id) REFERENCES public.assignments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lti_line_items
    ADD CONSTRAINT fk_lti_line_items_exercise_id FOREIGN KEY (exercise_id) REFERENCES public.exercises(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lti_line_items
    ADD CONSTRAINT fk_lti_line_items_linked_course_id FOREIGN KEY (linked_course_id) REFERENCES public.lti_courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lti_users
    ADD CONSTRAINT fk_lti_users_enrolment_id FOREIGN KEY (enrolment_id) REFERENCES public.enrolments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lti_users
    ADD CONSTRAINT fk_lti_users_linked_course_id FOREIGN KEY (linked_course_id) REFERENCES public.lti_courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT fk_marks_enrolment_id FOREIGN KEY (enrolment_id) REFERENCES public.enrolments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT fk_marks_exercise_id FOREIGN KEY (exercise_id) REFERENCES public.exercises(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.overrides
    ADD CONSTRAINT fk_overrides_enrolment_id FOREIGN KEY (enrolment_id) REFERENCES public.enrolments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.overrides
    ADD CONSTRAINT fk_overrides_exercise_id FOREIGN KEY (exercise_id) REFERENCES public.exercises(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.previewed_results
    ADD CONSTRAINT fk_previewed_results_regrade_id FOREIGN KEY (regrade_id) REFERENCES public.regrades(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.previewed_results
    ADD CONSTRAINT fk_previewed_results_result_id FOREIGN KEY (result_id) REFERENCES public.results(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.regrades
    ADD CONSTRAINT fk_regrades_exercise_id FOREIGN KEY (exercise_id) REFERENCES public.exercises(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.regrades
    ADD CONSTRAINT fk_regrades_version_id FOREIGN KEY (version_id) REFERENCES public.exercise_versions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.reset_links
    ADD CONSTRAINT fk_reset_links_api_token_id FOREIGN KEY (api_token_id) REFERENCES public.api_tokens(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.reset_links
    ADD CONSTRAINT fk_reset_links_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.reset_links
    ADD CONSTRAINT fk_reset_links_issuer_id FOREIGN KEY (issuer_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.reset_links
    ADD CONSTRAINT fk_reset_links_user_id FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.results
    ADD CONSTRAINT fk_results_submission_id FOREIGN KEY (submission_id) REFERENCES public.submissions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.results
    ADD CONSTRAINT fk_results_version_id FOREIGN KEY (version_id) REFERENCES public.exercise_versions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_enrolment_id FOREIGN KEY (enrolment_id) REFERENCES public.enrolments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_exercise_id FOREIGN KEY (exercise_id) REFERENCES public.exercises(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT fk_sign_ins_api_token_id FOREIGN KEY (api_token_id) REFERENCES public.api_tokens(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT fk_sign_ins_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT fk_sign_ins_user_id FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.submissions
    ADD CONSTRAINT fk_submissions_enrolment_id FOREIGN KEY (enrolment_id) REFERENCES public.enrolments(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.submissions
    ADD CONSTRAINT fk_submissions_exercise_id FOREIGN KEY (exercise_id) REFERENCES public.exercises(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.symptoms
    ADD CONSTRAINT fk_symptoms_result_id FOREIGN KEY (result_id) REFERENCES public.results(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT fk_webhooks_course_id FOREIGN KEY (course_id) REFERENCES public.courses(id) ON DELETE CASCADE;
