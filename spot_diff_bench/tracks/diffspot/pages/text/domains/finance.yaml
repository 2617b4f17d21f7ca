layouts: [dashboard, dashboard, table, table, hero_split, hero_center, bento, pricing, form, settings, sign_in]
art: [object]
software: true
brands: [Ledgerline, Fennbank, Coinharbor, Sterlo, Vaultmere]
icons: [wallet, credit-card, piggy-bank, umbrella, chart-pie, sprout, house, car]
note_icons: [bell, globe, target, shield-check]
values: [250, 9000]
en:
  nav: [Personal, Business, Investing, Rates, Security]
  headlines: [Money that works as hard as you do, Banking without the small print, See every dollar in one place, Save a little on every payday]
  lead: Spend, save and invest from a single account, with instant alerts, fair exchange rates and no monthly surprises.
  calls: [Open an account, Compare rates, Manage]
  title: Accounts and balances
  value: "{money}"
  tags: [Spending, Savings, Funds, Loans]
  stats: [Payments sent, Currencies, Settled same day, Member rating]
  items:
    Everyday account: Salary, bills and card payments
    Travel card: No added fees on purchases abroad
    Holiday pot: Rounds up the change as you spend
    Rainy day fund: Instant access with daily interest
    Global index fund: Three thousand firms in one holding
    Green bond fund: Finances wind, rail and water projects
    Home renovation: A fixed rate for up to seven years
    Car finance: Repay early without any penalty
  notes:
    Alerts as you spend: Each payment shows up within a second, sorted by category, so the end of the month holds no surprises.
    Fair rates worldwide: Send money abroad at the market rate, and see the exact amount that will arrive before you confirm.
    Goals on autopilot: Choose a target and a date. We move the right amount on payday and tell you when you are ahead.
    Protected around the clock: Freeze a card with one tap, set your own limits and reach the fraud team at any hour of the day.
es:
  nav: [Particulares, Empresas, Inversión, Tarifas, Seguridad]
  headlines: [Un banco sin letra pequeña, Todo tu dinero en un solo lugar]
  lead: Paga, ahorra e invierte desde una única cuenta, con avisos al instante, un cambio justo y sin sorpresas.
  calls: [Abrir cuenta, Comparar tipos, Gestionar]
  title: Cuentas y saldos
  value: "{money}"
  tags: [Gastos, Ahorro, Fondos, Préstamos]
  stats: [Pagos enviados, Divisas, Abonos en el día, Valoración]
  items:
    Cuenta diaria: Nómina, recibos y pagos con tarjeta
    Tarjeta de viaje: Sin comisiones en el extranjero
    Hucha de verano: Redondea el cambio de cada compra
    Fondo de reserva: Disponible y con interés diario
    Índice mundial: Tres mil empresas en un solo fondo
    Bonos verdes: Financian energía, trenes y agua
    Reforma del hogar: Tipo fijo hasta siete años
    Crédito de coche: Amortiza antes sin penalización
  notes:
    Avisos al momento: Cada pago aparece en un segundo y por categoría, para llegar a fin de mes sin sustos.
    Un cambio justo: Envía dinero al tipo de mercado y comprueba cuánto llegará antes de confirmar.
    Metas automáticas: Elige una cifra y una fecha. Apartamos lo necesario cada vez que cobras.
    Protección continua: Bloquea la tarjeta con un toque y habla con el equipo antifraude a cualquier hora.
de:
  nav: [Privat, Firmen, Geldanlage, Zinsen, Sicherheit]
  headlines: [Banking ohne Kleingedrucktes, Ihr ganzes Geld an einem Ort]
  lead: Bezahlen, sparen und anlegen mit einem Konto, mit sofortigen Hinweisen, fairen Kursen und klaren Kosten.
  calls: [Konto eröffnen, Zinsen ansehen, Öffnen]
  title: Konten und Salden
  value: "{money}"
  tags: [Ausgaben, Sparen, Fonds, Kredite]
  stats: [Zahlungen, Währungen, Taggleich gebucht, Bewertung]
  items:
    Girokonto: Gehalt, Rechnungen und Karte
    Reisekarte: Keine Gebühren im Ausland
    Urlaubskasse: Rundet jeden Einkauf für Sie auf
    Notgroschen: Täglich verfügbar und verzinst
    Weltindex: Dreitausend Firmen in einem Fonds
    Grüne Anleihen: Geld für Wind, Bahn und Wasser
    Wohnkredit: Fester Zins für bis zu sieben Jahre
    Autokredit: Jederzeit kostenlos tilgen
  notes:
    Sofort informiert: Jede Zahlung erscheint in Sekunden und nach Kategorie sortiert in Ihrer Übersicht.
    Faire Kurse weltweit: Überweisen Sie zum Marktkurs und sehen Sie vorab, welcher Betrag ankommt.
    Sparen nach Plan: Wählen Sie Ziel und Datum. Wir legen am Zahltag die passende Summe zurück.
    Rundum geschützt: Sperren Sie die Karte mit einem Tipp und erreichen Sie unser Team zu jeder Stunde.
zh:
  brands: [汇禾金融, 稳舟钱包]
  nav: [个人业务, 企业业务, 投资理财, 利率查询, 安全中心]
  headlines: [每一笔钱都清清楚楚, 一个账户，打理全部资产]
  lead: 消费、储蓄和投资都在同一个账户完成，动账即时提醒，汇率公道，没有任何隐藏费用。
  calls: [立即开户, 比较利率, 管理]
  title: 账户与余额
  value: "{money}"
  tags: [消费, 储蓄, 基金, 贷款]
  stats: [交易笔数, 支持币种, 当日到账率, 用户评分]
  items:
    日常账户: 工资入账、缴费与刷卡消费
    旅行卡: 境外消费免收手续费
    假期存钱罐: 每笔消费的零钱自动存入
    应急备用金: 随存随取，按日计算利息
    全球指数基金: 一次配置三千家上市公司
    绿色债券基金: 投向风电、铁路和水务项目
    装修贷款: 固定利率，最长可分七年
    购车分期: 提前还款不收违约金
  notes:
    消费即时提醒: 每笔支出一秒内显示并自动分类，月底对账不再手忙脚乱。
    全球汇率公道: 按市场汇率向境外汇款，确认之前就能看到实际到账金额。
    目标自动储蓄: 设定金额和日期，系统会在发薪日自动转入，并告知当前进度。
    全天安全守护: 一键冻结卡片，自定交易限额，风控团队随时为您提供帮助。
