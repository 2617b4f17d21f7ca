# The words that sites of every domain share, by language.
en:
  money: "${}"
  separators: ",."
  date: "{month} {day}"
  ago: "{} min ago"
  reviews: "{} reviews"
  results: "{} results"
  months: [Jan, Feb, Mar, Apr, May, Jun, Jul, Aug, Sep, Oct, Nov, Dec]
  days: [Mon, Tue, Wed, Thu, Fri, Sat, Sun]
  sign_in: Sign in
  search: Search
  search_hint: What are you looking for?
  see_all: See all
  all: All
  more: Learn more
  home: Home
  filters: Filters
  reset: Reset
  export: Export
  create: Add new
  save: Save changes
  cancel: Cancel
  back: Back
  next: Continue
  share: Share
  summary: Summary
  total: Total
  contents: On this page
  related: Related
  popular: Most popular
  activity: Recent activity
  trend: Activity over time
  breakdown: By category
  updates: News and notices
  helpful: Was this page helpful?
  answers: ["Yes", "No"]
  compose: Share something with your groups
  notices: [Our new mobile app is here, Support is now open seven days a week, Sign up for the monthly newsletter, New this month - save your favorites on any device]
  badges: [New, Featured, Top rated, Staff pick, Updated]
  sorts: [Newest first, Best match, Highest rated]
  periods: [Day, Week, Month]
  menu: [Overview, Reports, Calendar, Inbox, Documents, Team, Settings]
  workspace: Workspace
  account: [My account, Administrator]
  greetings: [Welcome back, Good morning, Today at a glance]
  columns: [Name, Reference, Category, Status, Date, Progress, Details]
  statuses: [Complete, In review, Scheduled, On hold]
  facets: [Category, Rating, Availability]
  availability: [Available now, This week, Next month]
  tabs: [Overview, Details, Reviews, Questions]
  steps: [Selection, Your details, Review, Done]
  form_titles: [Tell us about yourself, Complete your request, Just a few more details]
  form_hint: We use these details only to handle your request, and we send a confirmation by email.
  fields: {Full name: As shown on your ID, Email: you@example.com, Phone: 555 0142, Preferred date: Choose a day, Street address: 18 Mill Street, Postal code: "40218"}
  message: ["Anything else?", Add a note for our team]
  contact_by: {By email: Within one day, By phone: Weekdays only, By post: About a week}
  consent: I agree to the terms of service
  password: Password
  forgot: Forgot password?
  remember: Keep me signed in
  passkey: Use a passkey
  register: ["New here?", Create an account]
  sign_in_hint: Enter your details to pick up where you left off.
  pricing_titles: [Simple plans that grow with you, Choose the plan that fits, Fair prices and no surprises]
  pricing_hint: Try any plan free for two weeks. Change or cancel whenever you like.
  billing: [Monthly, Yearly]
  per_month: per month
  plans:
    - [Starter, All the basics for one person who is just getting going., Try Starter, One account, Web and mobile apps, Weekly digest, Help center access]
    - [Plus, More room and more control for people who use it daily., Choose Plus, Up to five accounts, Offline access, Full history, Priority replies]
    - [Premium, Everything we offer for larger groups with bigger needs., Go Premium, Unlimited accounts, Early previews, One shared invoice, A dedicated contact]
  settings_tabs: [General, Notifications, Privacy, Billing]
  preferences: Preferences
  switches:
    Email summaries: A short digest of what changed, sent each Monday
    Push alerts: Hear right away when something needs you
    Two-step sign-in: Ask for a code on every new device
    Public profile: Let other members find your page
    Usage statistics: Share anonymous data to help us improve
  storage: [Storage, Older files move to the archive after a year and can be restored at any time., Upgrade]
  help_title: Questions and answers
  help: ["Still need a hand?", Our team replies within a few hours on working days and can call you back., Contact us]
  questions:
    How do I change my details?: Open your account, choose Settings and edit any field. Changes take effect at once on all of your devices.
    Which payment methods work?: We accept all major cards and bank transfers. A receipt is sent by email as soon as the payment clears.
    Can I cancel a request?: Yes. Find it under recent activity and choose Cancel. There is no charge if we have not started on it.
    How is my data protected?: It is encrypted, never sold, and deleted within thirty days if you decide to close your account.
  footer: {Company: [About us, Jobs, Press kit], Support: [Help center, Contact, Service status], Legal: [Privacy, Terms, Accessibility]}
  newsletter: [Stay in the loop, Your email, Sign up]
  rights: All rights reserved.
  handles: [trail_notes, quietmornings, inkandmaps, second_draft, northwindow, tinyplots]
es:
  money: "{} €"
  separators: ".,"
  date: "{day} {month}"
  ago: "hace {} min"
  reviews: "{} opiniones"
  results: "{} resultados"
  months: [ene, feb, mar, abr, may, jun, jul, ago, sep, oct, nov, dic]
  days: [lun, mar, mié, jue, vie, sáb, dom]
  sign_in: Acceder
  search: Buscar
  search_hint: ¿Qué estás buscando?
  see_all: Ver todo
  all: Todo
  more: Saber más
  home: Inicio
  filters: Filtros
  reset: Borrar
  export: Exportar
  create: Crear
  save: Guardar
  cancel: Cancelar
  back: Atrás
  next: Continuar
  share: Compartir
  summary: Resumen
  total: Total
  contents: En esta página
  related: Relacionado
  popular: Más popular
  activity: Actividad reciente
  trend: Evolución
  breakdown: Por categoría
  updates: Noticias y avisos
  helpful: ¿Te ha sido útil?
  answers: [Sí, "No"]
  compose: Comparte algo con tus grupos
  notices: [Ya está aquí nuestra nueva app, Ahora te atendemos todos los días, Apúntate al boletín mensual]
  badges: [Nuevo, Destacado, Favorito, Selección, Actualizado]
  sorts: [Más recientes, Relevancia, Mejor nota]
  periods: [Día, Semana, Mes]
  menu: [Resumen, Informes, Calendario, Bandeja, Documentos, Equipo, Ajustes]
  workspace: Mi espacio
  account: [Mi cuenta, Administración]
  greetings: [Hola de nuevo, Buenos días, Tu día de un vistazo]
  columns: [Nombre, Referencia, Categoría, Estado, Fecha, Progreso, Detalle]
  statuses: [Completado, En revisión, Previsto, En pausa]
  facets: [Categoría, Puntuación, Disponibilidad]
  availability: [Ahora mismo, Esta semana, El mes que viene]
  tabs: [General, Detalles, Opiniones, Preguntas]
  steps: [Selección, Tus datos, Revisión, Listo]
  form_titles: [Cuéntanos sobre ti, Completa tu solicitud]
  form_hint: Solo usamos estos datos para tramitar tu solicitud y enviarte la confirmación.
  fields: {Nombre completo: Como en tu documento, Correo: tu@example.com, Teléfono: 600 000 000, Fecha preferida: Elige un día, Dirección: Calle del Molino 18, Código postal: "28014"}
  message: ["¿Algo más?", Deja una nota al equipo]
  contact_by: {Por correo: En un día, Por teléfono: Días laborables, Por carta: En una semana}
  consent: Acepto las condiciones de uso
  password: Contraseña
  forgot: ¿La has olvidado?
  remember: Recordarme
  passkey: Usar llave de acceso
  register: ["¿Primera vez?", Crea una cuenta]
  sign_in_hint: Introduce tus datos para seguir donde lo dejaste.
  pricing_titles: [Planes que crecen contigo, Precios claros y sin sorpresas]
  pricing_hint: Prueba cualquier plan dos semanas gratis. Cambia o cancela cuando quieras.
  billing: [Mensual, Anual]
  per_month: al mes
  plans:
    - [Básico, Lo esencial para una persona que acaba de empezar., Probar Básico, Una cuenta, Web y móvil, Resumen semanal, Centro de ayuda]
    - [Plus, Más espacio y control para quien lo usa a diario., Elegir Plus, Hasta cinco cuentas, Acceso sin conexión, Historial completo, Atención prioritaria]
    - [Premium, Todo lo que ofrecemos para los grupos más grandes., Quiero Premium, Cuentas ilimitadas, Acceso anticipado, Factura única, Gestor personal]
  settings_tabs: [General, Avisos, Privacidad, Pagos]
  preferences: Preferencias
  switches:
    Resumen por correo: Las novedades, cada lunes en tu buzón
    Alertas en el móvil: Entérate al momento de lo importante
    Acceso en dos pasos: Pide un código en cada equipo nuevo
    Perfil público: Deja que otros miembros te encuentren
    Datos de uso: Ayúdanos a mejorar de forma anónima
  storage: [Espacio, Los archivos antiguos se guardan al cabo de un año y puedes recuperarlos., Ampliar]
  help_title: Preguntas frecuentes
  help: ["¿Necesitas ayuda?", Respondemos en pocas horas los días laborables y podemos llamarte., Escríbenos]
  questions:
    ¿Cómo cambio mis datos?: Entra en tu cuenta, abre los ajustes y edita cualquier campo. El cambio se aplica al momento.
    ¿Cómo puedo pagar?: Aceptamos tarjetas y transferencias. Recibirás el justificante por correo tras el pago.
    ¿Puedo anular una solicitud?: Sí. Búscala en tu actividad y pulsa Cancelar. No tiene coste si aún no hemos empezado.
    ¿Están seguros mis datos?: Van cifrados, nunca se venden y se borran a los treinta días de cerrar la cuenta.
  footer: {Entidad: [Quiénes somos, Trabaja aquí, Medios], Soporte: [Ayuda, Contacto, Incidencias], Legal: [Privacidad, Condiciones, Accesibilidad]}
  newsletter: [No te pierdas nada, Tu correo, Enviar]
  rights: Todos los derechos reservados.
  handles: [notas_de_ruta, cafeymapas, tintafresca, otro_borrador, ventananorte, minihuerto]
de:
  money: "{} €"
  separators: ".,"
  date: "{day}. {month}"
  ago: "vor {} Min."
  reviews: "{} Stimmen"
  results: "{} Treffer"
  months: [Jan, Feb, Mär, Apr, Mai, Jun, Jul, Aug, Sep, Okt, Nov, Dez]
  days: [Mo, Di, Mi, Do, Fr, Sa, So]
  sign_in: Anmelden
  search: Suchen
  search_hint: Wonach suchen Sie?
  see_all: Alle zeigen
  all: Alle
  more: Mehr erfahren
  home: Start
  filters: Filter
  reset: Löschen
  export: Export
  create: Neu anlegen
  save: Speichern
  cancel: Abbrechen
  back: Zurück
  next: Weiter
  share: Teilen
  summary: Übersicht
  total: Gesamt
  contents: Auf dieser Seite
  related: Passend dazu
  popular: Am beliebtesten
  activity: Letzte Aktivität
  trend: Verlauf
  breakdown: Nach Kategorie
  updates: Aktuelle Hinweise
  helpful: War das hilfreich?
  answers: [Ja, Nein]
  compose: Teile etwas mit deinen Gruppen
  notices: [Unsere neue App ist da, Der Service ist jetzt täglich erreichbar, Jetzt den Newsletter abonnieren]
  badges: [Neu, Empfohlen, Beliebt, Unser Tipp, Aktuell]
  sorts: [Neueste zuerst, Relevanz, Beste Note]
  periods: [Tag, Woche, Monat]
  menu: [Überblick, Berichte, Kalender, Postfach, Dokumente, Team, Einstellungen]
  workspace: Mein Bereich
  account: [Mein Konto, Verwaltung]
  greetings: [Willkommen zurück, Guten Morgen, Heute im Überblick]
  columns: [Name, Nummer, Kategorie, Status, Datum, Fortschritt, Angabe]
  statuses: [Erledigt, In Prüfung, Geplant, Pausiert]
  facets: [Kategorie, Bewertung, Verfügbarkeit]
  availability: [Sofort, Diese Woche, Nächsten Monat]
  tabs: [Überblick, Details, Meinungen, Fragen]
  steps: [Auswahl, Ihre Daten, Prüfen, Fertig]
  form_titles: [Ihre Angaben, Anfrage abschließen]
  form_hint: Wir nutzen diese Daten nur für Ihre Anfrage und bestätigen sie per E-Mail.
  fields: {Vollständiger Name: Wie im Ausweis, E-Mail: sie@example.com, Telefon: 030 23125 000, Wunschtermin: Tag wählen, Anschrift: Mühlenstraße 18, Postleitzahl: "10243"}
  message: ["Noch etwas?", Nachricht an unser Team]
  contact_by: {Per E-Mail: Binnen eines Tages, Per Telefon: Nur werktags, Per Post: Etwa eine Woche}
  consent: Ich stimme den Bedingungen zu
  password: Passwort
  forgot: Vergessen?
  remember: Angemeldet bleiben
  passkey: Passkey verwenden
  register: ["Neu hier?", Konto erstellen]
  sign_in_hint: Melden Sie sich an und machen Sie direkt weiter.
  pricing_titles: [Tarife für jeden Bedarf, Klare Preise ohne Haken]
  pricing_hint: Jeden Tarif zwei Wochen gratis testen. Jederzeit wechseln oder kündigen.
  billing: [Monatlich, Jährlich]
  per_month: pro Monat
  plans:
    - [Basis, Alles Wichtige für eine Person zum Einstieg., Basis testen, Ein Konto, Web und App, Wochenbericht, Online-Hilfe]
    - [Plus, Mehr Platz und Kontrolle für die tägliche Nutzung., Plus wählen, Bis zu fünf Konten, Offline nutzbar, Ganzer Verlauf, Schnelle Antworten]
    - [Premium, Unser ganzes Angebot für größere Gruppen., Premium buchen, Beliebig viele Konten, Früher Zugang, Eine Rechnung, Fester Kontakt]
  settings_tabs: [Allgemein, Mitteilungen, Datenschutz, Zahlung]
  preferences: Optionen
  switches:
    Bericht per E-Mail: Jeden Montag das Wichtigste in Kürze
    Push-Hinweise: Sofort erfahren, wenn etwas ansteht
    Zweiter Faktor: Auf neuen Geräten einen Code abfragen
    Öffentliches Profil: Andere Mitglieder können Sie finden
    Nutzungsdaten: Anonym beim Verbessern helfen
  storage: [Speicher, Ältere Dateien wandern nach einem Jahr ins Archiv und bleiben abrufbar., Erweitern]
  help_title: Fragen und Antworten
  help: ["Noch Fragen?", Werktags antworten wir in wenigen Stunden und rufen gern zurück., Schreiben Sie uns]
  questions:
    Wie ändere ich meine Daten?: Öffnen Sie im Konto die Einstellungen. Jede Änderung gilt sofort auf allen Ihren Geräten.
    Wie kann ich bezahlen?: Wir nehmen Karten und Überweisungen an. Den Beleg erhalten Sie danach per E-Mail.
    Kann ich stornieren?: Ja, unter Ihren letzten Aktivitäten. Solange wir nicht begonnen haben, kostet das nichts.
    Sind meine Daten sicher?: Sie sind verschlüsselt, werden nie verkauft und dreißig Tage nach der Kündigung gelöscht.
  footer: {Über uns: [Porträt, Stellen, Medien], Service: [Hilfe, Kontakt, Störungen], Rechtliches: [Datenschutz, Impressum, Barrierefreiheit]}
  newsletter: [Nichts verpassen, Ihre E-Mail, Senden]
  rights: Alle Rechte vorbehalten.
  handles: [wegnotizen, morgenstille, tinteundkarte, zweiter_entwurf, nordfenster, minibeet]
zh:
  money: "¥{}"
  separators: ",."
  date: "{month}{day}日"
  ago: "{}分钟前"
  reviews: "{}条评价"
  results: "共{}条结果"
  months: [1月, 2月, 3月, 4月, 5月, 6月, 7月, 8月, 9月, 10月, 11月, 12月]
  days: [周一, 周二, 周三, 周四, 周五, 周六, 周日]
  sign_in: 登录
  search: 搜索
  search_hint: 请输入关键词
  see_all: 查看全部
  all: 全部
  more: 了解更多
  home: 首页
  filters: 筛选
  reset: 重置
  export: 导出
  create: 新建
  save: 保存更改
  cancel: 取消
  back: 上一步
  next: 下一步
  share: 分享
  summary: 信息摘要
  total: 合计
  contents: 本页目录
  related: 相关推荐
  popular: 最受欢迎
  activity: 最近动态
  trend: 变化趋势
  breakdown: 分类占比
  updates: 通知公告
  helpful: 本页对您有帮助吗？
  answers: [有, 没有]
  compose: 和小组成员分享点新鲜事
  notices: [全新手机应用现已上线, 在线客服现已全年无休, 订阅月刊，第一时间获取最新消息]
  badges: [最新, 精选, 高分, 编辑推荐, 已更新]
  sorts: [最新发布, 综合排序, 评分最高]
  periods: [今日, 本周, 本月]
  menu: [总览, 报表, 日程, 收件箱, 文档, 团队, 设置]
  workspace: 工作空间
  account: [我的账户, 管理员]
  greetings: [欢迎回来, 早上好, 今日概况]
  columns: [名称, 编号, 类别, 状态, 日期, 进度, 详情]
  statuses: [已完成, 审核中, 已排期, 已暂停]
  facets: [类别, 评分, 可用时间]
  availability: [现在可用, 本周之内, 下个月]
  tabs: [概览, 详情, 评价, 问答]
  steps: [选择项目, 填写信息, 核对确认, 完成]
  form_titles: [请填写您的信息, 完成本次申请]
  form_hint: 以下信息仅用于处理您的申请，提交之后我们会通过邮件发送确认通知。
  fields: {姓名: 请与证件保持一致, 电子邮箱: you@example.com, 手机号码: 请输入十一位号码, 期望日期: 请选择日期, 详细地址: 磨坊街18号, 邮政编码: "310012"}
  message: [其他说明, 给我们的团队留言]
  contact_by: {邮件联系: 一天内回复, 电话联系: 仅限工作日, 信函联系: 大约需要一周}
  consent: 我已阅读并同意服务条款
  password: 密码
  forgot: 忘记密码？
  remember: 保持登录状态
  passkey: 使用通行密钥
  register: [还没有账户？, 立即注册]
  sign_in_hint: 输入账户信息，从上次离开的地方继续。
  pricing_titles: [选择适合你的方案, 价格透明，按需升级]
  pricing_hint: 所有方案均可免费试用两周，随时可以更换或取消。
  billing: [按月付费, 按年付费]
  per_month: 每月
  plans:
    - [入门版, 包含全部基础功能，适合刚刚开始使用的个人用户。, 试用入门版, 单个账户, 网页端与手机端, 每周摘要, 自助帮助中心]
    - [进阶版, 空间更大，设置更灵活，适合每天都要使用的你。, 选择进阶版, 最多五个账户, 支持离线使用, 完整历史记录, 客服优先响应]
    - [尊享版, 开放我们的全部服务，满足大型团体的更多需求。, 开通尊享版, 账户数量不限, 新功能抢先体验, 统一开具发票, 专属服务顾问]
  settings_tabs: [通用, 通知, 隐私, 账单]
  preferences: 偏好设置
  switches:
    邮件摘要: 每周一发送一份简短的动态汇总
    推送提醒: 有事项需要处理时立即通知
    两步验证: 在新设备上登录时需要验证码
    公开主页: 允许其他成员找到你的页面
    使用统计: 提供匿名数据，帮助我们改进
  storage: [存储空间, 超过一年的文件会自动归档，需要时可以随时恢复。, 升级容量]
  help_title: 常见问题解答
  help: [仍然需要帮助？, 工作日我们会在几小时内回复，也可以为您安排电话回访。, 联系客服]
  questions:
    如何修改个人信息？: 进入账户并打开设置页面，即可编辑各项内容，修改会立即同步到所有设备。
    支持哪些付款方式？: 支持各类银行卡和转账，付款成功之后，收据将发送到您的邮箱。
    申请可以取消吗？: 可以。在最近动态中找到该申请并点击取消，尚未开始处理的不收取费用。
    我的数据如何得到保护？: 数据全程加密且绝不出售，注销账户后将在三十天内彻底删除。
  footer: {关于: [机构简介, 招贤纳士, 媒体资料], 支持: [帮助中心, 联系方式, 服务状态], 法律: [隐私政策, 服务条款, 无障碍说明]}
  newsletter: [订阅最新消息, 您的邮箱, 订阅]
  rights: 版权所有
  handles: [山路笔记, 安静的早晨, 墨水与地图, 第二稿, 朝北的窗, 一平米菜园]
