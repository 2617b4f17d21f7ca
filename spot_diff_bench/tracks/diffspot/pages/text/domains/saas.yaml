layouts: [hero_split, hero_center, bento, pricing, pricing, dashboard, dashboard, table, settings, board, sign_in, help]
art: [object]
software: true
brands: [Tracklume, Quillstack, Relaywise, Opsgrove, Metriqa]
icons: [workflow, calendar-clock, chart-line, funnel, key-round, scroll-text, webhook, database]
note_icons: [zap, users, lock, plug]
values: [4, 60]
en:
  nav: [Product, Solutions, Customers, Docs, Changelog]
  headlines: [Ship faster with less busywork, One workspace for the whole team, Know what happened and why, From first idea to release day]
  lead: Plan projects, automate handoffs and watch every release in one place, with the tools your team already uses.
  calls: [Start free trial, Book a demo, Install]
  title: Apps and add-ons
  value: "{money}/mo"
  tags: [Automation, Analytics, Security, Developer]
  stats: [Active users, Integrations, Runs succeeded, Support score]
  items:
    Workflow builder: Drag steps together and skip the code
    Scheduled jobs: Run any task hourly, daily or weekly
    Live dashboards: Charts that refresh as events arrive
    Funnel reports: See where new accounts drop away
    Single sign-on: Connect your own identity provider
    Audit log: A searchable record of every change
    Webhooks: Signed events with automatic retries
    Warehouse sync: Copy fresh data out every ten minutes
  notes:
    Set up in minutes: Import your projects from a spreadsheet, invite the team and have a first workflow running before lunch.
    Built for teamwork: Comments, mentions and shared views keep each decision next to the work that it belongs to.
    Secure by default: Data is encrypted at rest and in transit, with roles that control exactly who can see each project.
    Fits your stack: Connect code hosting, chat and billing in a few clicks, or build your own link with the open API.
es:
  nav: [Producto, Soluciones, Clientes, Guías, Novedades]
  headlines: [Entrega antes y con menos esfuerzo, Un solo espacio para todo el equipo]
  lead: Planifica proyectos, automatiza tareas y sigue cada versión desde un solo lugar, con tus herramientas de siempre.
  calls: [Prueba gratis, Pedir una demo, Instalar]
  title: Aplicaciones y extras
  value: "{money}/mes"
  tags: [Procesos, Analítica, Seguridad, Desarrollo]
  stats: [Usuarios activos, Integraciones, Tareas correctas, Nota de soporte]
  items:
    Editor de flujos: Une los pasos sin escribir código
    Tareas periódicas: Cada hora, cada día o cada semana
    Paneles en vivo: Gráficos que se actualizan solos
    Embudos: Descubre dónde pierdes clientes
    Acceso único: Conecta tu proveedor de identidad
    Auditoría: Un historial de todos los cambios
    Webhooks: Eventos firmados con reintentos
    Copia de datos: Exporta cada diez minutos
  notes:
    Listo en minutos: Importa tus proyectos, invita al equipo y pon en marcha el primer flujo antes de comer.
    Pensado para equipos: Los comentarios y las vistas compartidas dejan cada decisión junto a su tarea.
    Seguro desde el inicio: Ciframos todos los datos y tú decides qué puede ver cada persona en cada proyecto.
    Se adapta a ti: Conecta código, chat y facturación en pocos clics, o crea tu enlace con la API abierta.
de:
  nav: [Produkt, Lösungen, Kunden, Handbuch, Neuigkeiten]
  headlines: [Schneller liefern mit weniger Routine, Ein Ort für das ganze Team]
  lead: Projekte planen, Übergaben automatisieren und jede Version im Blick behalten, mit Ihren gewohnten Werkzeugen.
  calls: [Gratis testen, Demo buchen, Aktivieren]
  title: Apps und Erweiterungen
  value: "{money}/Monat"
  tags: [Abläufe, Analyse, Sicherheit, Entwicklung]
  stats: [Aktive Nutzer, Integrationen, Erfolgsquote, Supportnote]
  items:
    Ablauf-Editor: Schritte verbinden, ganz ohne Code
    Zeitpläne: Stündlich, täglich oder wöchentlich
    Live-Diagramme: Zahlen, die sich selbst erneuern
    Trichterberichte: Sehen, wo neue Konten abspringen
    Zentrales Login: Den eigenen Anbieter anbinden
    Prüfprotokoll: Jede Änderung bleibt auffindbar
    Webhooks: Signierte Ereignisse in Echtzeit
    Datenabgleich: Alle zehn Minuten frische Daten
  notes:
    In Minuten startklar: Projekte importieren, das Team einladen und noch vor Mittag den ersten Ablauf starten.
    Für Teams gemacht: Kommentare und geteilte Ansichten halten jede Entscheidung direkt bei der Aufgabe.
    Von Anfang an sicher: Alle Daten sind verschlüsselt, und Rollen legen fest, wer welches Projekt sieht.
    Passt zu Ihren Tools: Code, Chat und Abrechnung mit wenigen Klicks verbinden oder die offene API nutzen.
zh:
  brands: [云序协作, 流枢]
  nav: [产品功能, 解决方案, 客户案例, 开发文档, 更新日志]
  headlines: [少些琐事，更快交付, 整个团队的一站式工作台]
  lead: 在同一个平台规划项目、自动流转任务、跟踪每次发布，并与团队现有的工具无缝衔接。
  calls: [免费试用, 预约演示, 安装]
  title: 应用与扩展
  value: "{money}/月"
  tags: [自动化, 数据分析, 安全, 开发者]
  stats: [活跃用户, 集成应用, 运行成功率, 服务评分]
  items:
    流程编辑器: 拖动即可连接步骤，无需编写代码
    定时任务: 按小时、按天或按周自动运行
    实时看板: 图表随事件到达即时刷新
    漏斗报表: 看清新用户在哪一步流失
    单点登录: 接入企业自有的身份系统
    审计日志: 每一次变更都有记录可查
    事件回调: 消息带有签名，失败自动重试
    数据同步: 每十分钟导出一次最新数据
  notes:
    几分钟即可上手: 从表格导入项目，邀请同事加入，午饭前就能跑通第一个流程。
    为团队协作而生: 评论、提醒和共享视图，让每个决定都留在对应的任务旁边。
    默认安全可靠: 数据在存储和传输时全程加密，并可按角色精确控制访问权限。
    兼容现有工具: 轻松连接代码仓库、聊天和账单系统，也可通过开放接口自行扩展。
