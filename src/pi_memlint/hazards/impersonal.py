"""Names and addresses that belong to no person."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PLACEHOLDER_NAMES = _words("""
    user users username user-name user_name user1 user2 myuser someuser name myname me you your
    yourname your-name your_name youruser your-user your_user yourusername your-username
    your_username myusername someone somebody foo bar baz example sample demo test tester testuser
    x xx xxx xxxx xyz abc john.doe jane.doe johndoe janedoe john_doe jdoe first.last
    firstname.lastname email myemail your.email your.name your-email your_email youremail redacted
    myself recipient sender 用户 用户名 你的用户名 ten tenban
""")

SERVICE_ACCOUNTS = _words("""
    root admin administrator runner runneradmin runner~1 admini~1 ubuntu debian centos fedora
    ec2-user azureuser cloud-user opc core vagrant docker node app appuser apps web www www-data
    git gitlab gitlab-runner jenkins circleci travis buildkite-agent vsts appveyor ci build builder
    deploy deployer dev developer devcontainer vscode codespace gitpod coder linuxbrew jovyan
    postgres mysql redis oracle nginx airflow hadoop nonroot nobody guest pi agent sandbox worker
    service bot containeradministrator containeruser sagemaker-user site
""")

# What else follows `/home/` or `/Users/`: shared folders, and routes of a web application.
NOT_HOMES = _words("""
    public shared default all lost index dashboard settings profile login about feed search page
    components data node_modules dist staging
""")

ROLE_MAILBOXES = _words("""
    abuse accounts alert alerts api billing bugs builds careers community compliance conduct
    contact devnull devops devs eng engineering enquiries feedback finance hello help helpdesk hi
    hostmaster hotro hr info infra it jobs legal license licensing lienhe mail mailer-daemon
    maintainers marketing news newsletter notification notifications notify office oncall on-call
    opensource ops oss packages platform postmaster press privacy qa release releases report sales
    secure security sre staff support sysadmin team webmaster action actions hg svn list lists
    discuss announce devel coc
""")

# Matched against the end of a domain, whole labels only.
IMPERSONAL_DOMAINS = (
    ".example.com", ".example.org", ".example.net", ".example.edu", ".domain.com", ".company.com",
    ".yourdomain.com", ".yourcompany.com", ".mydomain.com", ".mycompany.com", ".test.com",
    ".foo.com", ".bar.com", ".b.com", ".host.com", ".xxx.com", ".gserviceaccount.com",
    ".googlegroups.com", ".calendar.google.com", ".amazonaws.com", ".sentry.io", ".openssh.com",
    ".libssh.org", ".vger.kernel.org",
)  # fmt: skip

# A list of those in use for mail, since `icon@2x.png` and `getty@tty1.service` look no different.
LONG_TOP_LEVEL_DOMAINS = _words("""
    com org net edu gov mil int info biz name pro dev app xyz tech cloud online site email mail
    top vip club shop store studio design digital agency systems software solutions team work
    works group company network space page blog asia art live life world one ltd inc global media
    consulting engineering computer codes social zone ninja rocks fun link tools health finance
""")
# Any other two letters are taken for a country.
FILE_EXTENSIONS = _words("js ts py md sh go rb gz so db cs kt el mk")

# The same on every machine: Android emulators, QEMU, Docker, minikube and Kubernetes.
FIXED_ADDRESSES = _words("""
    10.0.2.2 10.0.2.3 10.0.2.15 10.0.3.2 172.17.0.1 192.168.65.2 192.168.65.254 192.168.49.2
    192.168.99.100 10.96.0.1 10.96.0.10
""")
